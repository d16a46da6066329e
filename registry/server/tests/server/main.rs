//! The built server, with the built `hookpack` as its publisher and its client.

mod admin;
mod buying;
mod formats;
mod operating;
mod serving;
mod shop;
mod stack;
mod web;
