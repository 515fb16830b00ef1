//! Reads `api.table`.

use std::collections::HashMap;

use crate::{Chapter, Constant, Family, Param, Type};

pub(crate) const TABLE: &str = include_str!("../../api.table");

/// The table's functions.
///
/// # Panics
/// At a malformed line, which stops the build.
pub fn chapters() -> Vec<Chapter> {
    parse().chapters
}

pub(crate) fn constants() -> Vec<Constant> {
    parse().constants
}

pub(crate) fn types() -> Vec<Type> {
    parse().types
}

fn parse() -> Parser {
    let mut parser = Parser::default();
    for (index, line) in TABLE.lines().enumerate() {
        parser.line(line).unwrap_or_else(|| panic!("api.table:{}: cannot make sense of: {line}", index + 1));
    }
    parser
}

#[derive(Default)]
struct Parser {
    /// Sets by name. A type is also a set of one.
    sets: HashMap<&'static str, Vec<Type>>,
    types: Vec<Type>,
    constants: Vec<Constant>,
    chapters: Vec<Chapter>,
    comment: Vec<&'static str>,
    prototype: Option<&'static str>,
}

impl Parser {
    fn line(&mut self, line: &'static str) -> Option<()> {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("//" | "fortran", _) | ("", "") => {}
            ("/*", rest) => self.comment.push(rest.strip_suffix(" */")?),
            ("type", rest) => {
                let mut fields = rest.split(", ");
                let (name, c, rust) = (fields.next()?, fields.next()?, fields.next()?);
                let element = Type { name, c, rust, basic: fields.next().unwrap_or(name) };
                self.types.push(element);
                self.sets.insert(name, vec![element]);
            }
            ("set", rest) => {
                let (name, members) = rest.split_once(": ")?;
                let members: Vec<_> =
                    members.split(' ').map(|set| self.sets.get(set)).collect::<Option<_>>()?;
                let is_member = |t: &Type| members.iter().copied().flatten().any(|m| m.name == t.name);
                self.sets.insert(name, self.types.iter().copied().filter(is_member).collect());
            }
            ("const", rest) => {
                let (name, value) = rest.split_once(' ')?;
                self.constants.push(Constant { comment: std::mem::take(&mut self.comment), name, value });
            }
            ("chapter", rest) => {
                let (module, title) = rest.split_once(": ")?;
                self.chapters.push(Chapter { module, title, families: Vec::new() });
            }
            ("", rest) if let Some(short_path) = rest.trim_start().strip_prefix("inline ") => {
                self.chapters.last_mut()?.families.last_mut()?.inline = Some(short_path.split_once(" => ")?);
            }
            ("", rest) => {
                let family = self.family(rest)?;
                self.chapters.last_mut()?.families.push(family);
            }
            _ if self.prototype.is_none() => self.prototype = Some(line),
            _ => return None,
        }
        Some(())
    }

    /// The pending prototype, completed by the line below it.
    fn family(&mut self, line: &'static str) -> Option<Family> {
        let (head, params) = self.prototype.take()?.strip_suffix(')')?.split_once('(')?;
        let (traits, body) = line.split_once("=> ")?;
        let (set, generic) = match traits.trim().strip_suffix(" generic") {
            Some(set) => (set, true),
            None => (traits.trim(), false),
        };
        let Param { c: returns, name: pattern } = declaration(head);
        Some(Family {
            comment: std::mem::take(&mut self.comment),
            returns,
            pattern,
            params: params.split(", ").filter(|&param| param != "void").map(declaration).collect(),
            set,
            types: if set.is_empty() { Vec::new() } else { self.sets.get(set)?.clone() },
            generic,
            body,
            inline: None,
        })
    }
}

fn declaration(text: &'static str) -> Param {
    let (c, name) = text.split_at(text.rfind([' ', '*']).map_or(0, |last| last + 1));
    Param { c, name }
}
