-- Runs on both SQLite and PostgreSQL. Times are seconds since 1970.
CREATE TABLE licenses (
    id           TEXT PRIMARY KEY,
    key_hash     TEXT NOT NULL UNIQUE,
    label        TEXT NOT NULL,
    issued_at    BIGINT NOT NULL,
    expires_at   BIGINT,
    revoked_at   BIGINT,
    -- A shop's Idempotency-Key, and a digest of the terms that came with it.
    request_id   TEXT UNIQUE,
    request_hash TEXT
);
