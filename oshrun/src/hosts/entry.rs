//! One mention of a host: `[user@]host[:count]`.

use std::net::Ipv6Addr;

use super::{MAX_SLOTS, quoted};

/// The longest name that DNS allows.
const MAX_NAME: usize = 255;

/// The room that one mention of a host asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Slots(u32),
    Cores,
}

impl Count {
    pub fn parse(text: &str) -> Result<Self, String> {
        if text == "*" || text.eq_ignore_ascii_case("auto") {
            return Ok(Self::Cores);
        }
        slot_count(text).map(Self::Slots)
    }
}

/// One mention of a host, whose name and user are safe to hand to ssh.
#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub user: Option<String>,
    pub count: Option<Count>,
    pub max_slots: Option<u32>,
}

impl Entry {
    pub fn parse(word: &str) -> Result<Self, String> {
        // Directory services put an `@` in user names, and ssh too splits at the last.
        let (user, rest) = match word.rsplit_once('@') {
            Some((user, rest)) => (Some(user_name(user)?), rest),
            None => (None, word),
        };
        let (name, count) = split_count(rest)?;
        let count = count.map(Count::parse).transpose()?;
        Ok(Self { name: host_name(name)?, user, count, max_slots: None })
    }
}

/// Takes `:count` off a host. An IPv6 address has colons of its own, so it needs brackets to carry one.
fn split_count(text: &str) -> Result<(&str, Option<&str>), String> {
    let misplaced = || format!("{} is not HOST, HOST:COUNT or [IPV6]:COUNT", quoted(text));
    if let Some(bracketed) = text.strip_prefix('[') {
        return match bracketed.split_once(']').filter(|(address, _)| is_ipv6(address)) {
            Some((address, "")) => Ok((address, None)),
            Some((address, rest)) => Ok((address, Some(rest.strip_prefix(':').ok_or_else(misplaced)?))),
            None => Err(misplaced()),
        };
    }
    match text.split_once(':') {
        Some((name, count)) if !count.contains(':') => Ok((name, Some(count))),
        Some(_) if !is_ipv6(text) => Err(misplaced()),
        _ => Ok((text, None)),
    }
}

fn is_ipv6(text: &str) -> bool {
    let (address, zone) = text.split_once('%').map_or((text, None), |(address, zone)| (address, Some(zone)));
    address.parse::<Ipv6Addr>().is_ok() && zone.is_none_or(is_plain)
}

/// Whether `text` is a word that neither an option parser nor a shell reads anything into.
fn is_plain(text: &str) -> bool {
    (1..=MAX_NAME).contains(&text.len())
        && text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

pub fn host_name(text: &str) -> Result<String, String> {
    if is_plain(text) || is_ipv6(text) {
        return Ok(text.to_owned());
    }
    Err(format!("{} is not a host name ({})", quoted(text), rule()))
}

pub fn user_name(text: &str) -> Result<String, String> {
    if text.len() <= MAX_NAME && text.split('@').all(is_plain) {
        return Ok(text.to_owned());
    }
    Err(format!("{} is not a user name ({})", quoted(text), rule()))
}

fn rule() -> String {
    format!("up to {MAX_NAME} letters, digits, '_', '.' and '-', starting with neither of the last two")
}

pub fn slot_count(text: &str) -> Result<u32, String> {
    if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(format!("{} is not a number of slots", quoted(text)));
    }
    let count = text.parse().ok().filter(|&count| count <= MAX_SLOTS);
    count.ok_or_else(|| format!("{} slots is more than the limit of {MAX_SLOTS} a host", quoted(text)))
}
