//! Accepting connections, with time limits, a log line for each request, and a graceful stop.

mod stall;

use std::convert::Infallible;
use std::net::IpAddr;
use std::pin::pin;
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, Request};
use axum::response::Response;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::stall::Impatient;
use super::{Holder, Peer, Routes, Server};

/// For a request's head to arrive, which also bounds how long a connection may sit idle.
const HEAD_LIMIT: Duration = Duration::from_secs(10);
/// A connection takes requests for this long, and has as long again to finish the last.
const CONNECTION_LIMIT: Duration = Duration::from_mins(10);
/// For a client to take some more of a response.
const STALL_LIMIT: Duration = Duration::from_secs(20);
const STOP_LIMIT: Duration = Duration::from_secs(10);
const MAX_HEAD: usize = 32 << 10;

/// Serves until `stop`, then lets the requests under way finish.
pub async fn serve(listener: TcpListener, server: Server, stop: impl Future<Output = ()>) {
    let routes = Routes::new(server);
    let (tasks, stopping) = (TaskTracker::new(), CancellationToken::new());
    let mut stop = pin!(stop);
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => break,
        };
        match accepted {
            Ok((stream, from)) => {
                let connection = Connection {
                    routes: routes.clone(),
                    from: from.ip(),
                };
                tasks.spawn(connection.run(stream, stopping.child_token()));
            }
            // Out of file descriptors, most likely. Some will be free again soon.
            Err(error) => {
                tracing::error!("cannot accept a connection: {error}");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    stopping.cancel();
    tasks.close();
    let _ = timeout(STOP_LIMIT, tasks.wait()).await;
}

struct Connection {
    routes: Routes,
    from: IpAddr,
}

impl Connection {
    async fn run(self, stream: TcpStream, stopping: CancellationToken) {
        let _ = stream.set_nodelay(true);
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEAD_LIMIT)
            .max_buf_size(MAX_HEAD)
            .serve_connection(
                TokioIo::new(Impatient::new(stream, STALL_LIMIT)),
                service_fn(|request| self.answer(request)),
            );
        let mut connection = pin!(connection);
        // An error here is the client's: it hung up, stalled or spoke no HTTP.
        tokio::select! {
            _ = &mut connection => return,
            _ = timeout(CONNECTION_LIMIT, stopping.cancelled()) => {}
        }
        connection.as_mut().graceful_shutdown();
        let _ = timeout(CONNECTION_LIMIT, connection).await;
    }

    async fn answer(&self, request: Request<Incoming>) -> Result<Response, Infallible> {
        let forwarded = self
            .routes
            .server
            .behind_proxy
            .then(|| forwarded_for(request.headers()));
        let client = forwarded.flatten().unwrap_or(self.from);
        let (started, method, uri) = (
            Instant::now(),
            request.method().clone(),
            request.uri().clone(),
        );
        let response = self.routes.answer(Peer(client), request).await;
        tracing::info!(
            %client,
            method = method.as_str(),
            path = without_keys(uri.path()),
            status = response.status().as_u16(),
            license = response.extensions().get().map(|Holder(record)| record.id.as_str()),
            micros = u64::try_from(started.elapsed().as_micros()).unwrap_or(u64::MAX),
        );
        Ok(response)
    }
}

/// The last entry is the proxy's own; the client wrote any before it.
fn forwarded_for(headers: &HeaderMap) -> Option<IpAddr> {
    let list = headers.get_all("x-forwarded-for").iter().next_back()?;
    list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok()
}

/// Someone may put a key in a URL.
fn without_keys(path: &str) -> &str {
    path.find("hk_")
        .map_or(path, |at| &path[..at + "hk_".len()])
}
