//! The real binary, driven from outside by a scripted agent. Tests are filed by behaviour.

#![allow(clippy::unwrap_used, clippy::print_stderr, reason = "helpers of tests, too, may do both")]

mod support;

mod add;
mod approvals;
mod authentication;
mod bots;
mod budget;
mod chat;
mod confirmation;
mod console;
mod discord;
mod doctor;
mod durability;
mod events;
mod filters;
mod fleet;
mod floods;
mod forges;
mod fuzz;
mod guest_commands;
mod guest_files;
mod guest_roles;
mod ingress;
mod init;
mod jq;
mod languages;
mod link;
mod packaging;
mod replies;
mod reports;
mod retention;
mod routing;
mod sandbox;
mod settings;
mod slack;
mod stories;
mod takeover;
mod telegram;
mod webhooks;
