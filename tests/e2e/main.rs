//! The real binary, driven from outside by a scripted agent. Tests are filed by behaviour.

#![allow(clippy::unwrap_used, clippy::print_stderr, reason = "helpers of tests, too, may do both")]

mod support;

mod approvals;
mod authentication;
mod budget;
mod confirmation;
mod doctor;
mod durability;
mod events;
mod filters;
mod guest_files;
mod guest_roles;
mod ingress;
mod init;
mod link;
mod replies;
mod reports;
mod retention;
mod routing;
mod sandbox;
mod settings;
mod stories;
mod takeover;
