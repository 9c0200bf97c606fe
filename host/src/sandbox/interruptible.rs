//! Makes sure that a running guest can always be interrupted.
//!
//! Wasmtime looks at the clock on entering a function or a loop, but not on returning. So a guest that
//! did its work on the way back from deep calls, or in a long row of host calls, would keep its thread
//! for minutes. An empty loop after each call closes that gap.

use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode, ReencodeComponent};
use wasm_encoder::{CodeSection, Component, Module};
use wasmparser::{CustomSectionReader, FunctionBody, Operator, Parser};

/// `loop end`
const EMPTY_LOOP: [u8; 3] = [0x03, 0x40, 0x0b];

pub fn rewrite(component: &[u8]) -> Result<Vec<u8>> {
    // The encoder takes it for granted that no section is cut short.
    Parser::new(0).parse_all(component).try_for_each(|section| section.map(drop))?;
    let mut rewritten = Component::new();
    LoopAfterCalls.parse_component(&mut rewritten, Parser::new(0), component)?;
    Ok(rewritten.finish())
}

struct LoopAfterCalls;

impl Reencode for LoopAfterCalls {
    type Error = Infallible;

    fn parse_function_body(&mut self, code: &mut CodeSection, body: FunctionBody) -> Result<(), Error> {
        let (bytes, mut operators) = (body.as_bytes(), body.get_operators_reader()?);
        let (mut rewritten, mut copied) = (Vec::new(), 0);
        while !operators.eof() {
            if let Operator::Call { .. } | Operator::CallIndirect { .. } | Operator::CallRef { .. } =
                operators.read()?
            {
                let end = operators.original_position() - body.range().start;
                rewritten.extend_from_slice(&bytes[copied..end]);
                rewritten.extend_from_slice(&EMPTY_LOOP);
                copied = end;
            }
        }
        rewritten.extend_from_slice(&bytes[copied..]);
        code.raw(&rewritten);
        Ok(())
    }

    /// Unparsed, since a flaw in one does not make a module invalid.
    fn parse_custom_section(&mut self, module: &mut Module, section: CustomSectionReader) -> Result<(), Error> {
        module.section(&self.custom_section(section)?);
        Ok(())
    }
}

impl ReencodeComponent for LoopAfterCalls {}
