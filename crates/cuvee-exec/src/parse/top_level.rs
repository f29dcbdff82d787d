//! The statements at module scope.

use super::function::FunctionParser;
use super::initializer::Static;
use super::lexer::{Cursor, Kind, Token};
use super::module::{Definition, Function};
use super::{Contents, Parsed, Symbol, usage};

struct Parser<'a> {
    cursor: Cursor<'a>,
    contents: Contents,
}

pub(super) fn parse(text: &str) -> Parsed<Contents> {
    let (cursor, contents) = (Cursor::new(text, 0, 1), Contents::default());
    let mut parser = Parser { cursor, contents };
    parser.preamble()?;
    while parser.cursor.next.kind != Kind::End {
        parser.statement()?;
    }
    usage::summarize(&mut parser.contents)?;
    Ok(parser.contents)
}

impl<'a> Parser<'a> {
    fn preamble(&mut self) -> Parsed {
        let cursor = &mut self.cursor;
        cursor.expect(".version")?;
        let version = cursor.next.text.split_once('.');
        let version = version.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
        self.contents.version = version.ok_or_else(|| cursor.expected("a version such as 8.0"))?;
        cursor.advance();
        cursor.expect(".target")?;
        if !["sm_", "compute_"].iter().any(|prefix| cursor.next.text.starts_with(prefix)) {
            return Err(cursor.expected("a target such as sm_75"));
        }
        self.contents.target = cursor.advance().text.into();
        while cursor.eat(",") {
            cursor.take(Kind::Word, "a target option")?;
        }
        if cursor.eat(".address_size") { cursor.expect("64") } else { Ok(()) }
    }

    fn statement(&mut self) -> Parsed {
        let external = self.cursor.eat(".extern");
        let _ =
            self.cursor.eat(".visible") || self.cursor.eat(".weak") || self.cursor.eat(".common");
        match self.cursor.next.text {
            ".entry" | ".func" => self.function(),
            ".global" | ".const" | ".shared" => self.variables(external),
            ".file" => self.file(),
            ".alias" => self.alias(),
            ".section" => self.cursor.skip_past("}"),
            ".pragma" | ";" => self.cursor.skip_past(";"),
            _ => Err(self.cursor.expected("a function, a variable or a directive")),
        }
    }

    fn file(&mut self) -> Parsed {
        self.cursor.advance();
        let number = self.cursor.count32("a file number")?;
        let quoted = self.cursor.take(Kind::Text, "a file name")?.text;
        self.contents.files.insert(number, quoted[1..quoted.len() - 1].replace(r"\\", r"\"));
        while self.cursor.eat(",") {
            self.cursor.integer()?;
        }
        Ok(())
    }

    fn alias(&mut self) -> Parsed {
        let mut functions = [0; 2];
        self.cursor.advance();
        let name = self.cursor.next;
        for (function, after) in functions.iter_mut().zip([",", ";"]) {
            let Some(&(Symbol::Function(index), _)) =
                self.contents.names.get(self.cursor.next.text)
            else {
                return Err(self.cursor.expected("a declared function"));
            };
            *function = index;
            self.cursor.advance();
            self.cursor.expect(after)?;
        }
        let alias = &mut self.contents.functions[functions[0] as usize];
        if alias.is_defined() {
            return Err(self.cursor.defined_twice(name));
        }
        alias.alias = Some(functions[1]);
        alias.uses = vec![Symbol::Function(functions[1])];
        Ok(())
    }

    fn variables(&mut self, external: bool) -> Parsed {
        let space = self.cursor.advance().text;
        let shape = self.cursor.shape()?;
        loop {
            let contents = &self.contents;
            let own = (self.cursor.next.text, Symbol::Variable(contents.variables.len() as u32));
            let resolve = |name: &str| {
                let known = contents.names.get(name).map(|entry| entry.0);
                known.or((name == own.0).then_some(own.1))
            };
            let (name, variable) = self.cursor.static_variable(space, shape, &resolve)?;
            self.declare(name, variable, external)?;
            if !self.cursor.eat(",") {
                return self.cursor.expect(";");
            }
        }
    }

    fn declare(&mut self, name: Token<'a>, variable: Static, external: bool) -> Parsed {
        let earlier = self.contents.names.get(name.text).map(|entry| entry.0);
        match (earlier, variable) {
            (None, variable) => {
                let symbol = self.add(variable);
                if let (Symbol::Variable(index), true) = (symbol, external) {
                    self.contents.undefined.insert(index);
                }
                self.contents.names.insert(name.text.into(), (symbol, name.offset));
            }
            (Some(_), _) if external => {}
            (Some(Symbol::Variable(index)), Static::Variable(variable, initializer))
                if self.contents.undefined.remove(&index) =>
            {
                self.contents.variables[index as usize] = variable;
                self.contents.initializers[index as usize] = initializer;
            }
            _ => return Err(self.cursor.defined_twice(name)),
        }
        Ok(())
    }

    fn add(&mut self, variable: Static) -> Symbol {
        let contents = &mut self.contents;
        match variable {
            Static::Variable(variable, initializer) => {
                contents.variables.push(variable);
                contents.initializers.push(initializer);
                Symbol::Variable(contents.variables.len() as u32 - 1)
            }
            Static::Shared(variable) => {
                contents.shared.push(variable);
                Symbol::Shared(contents.shared.len() as u32 - 1)
            }
        }
    }

    fn function(&mut self) -> Parsed {
        let (offset, line) = (self.cursor.next.offset, self.cursor.line());
        let header = self.cursor.function_header()?;
        let (name, functions) = (header.name, &mut self.contents.functions);
        let entry = self.contents.names.entry(name.text.into()).or_insert_with(|| {
            functions.push(Function { name: name.text.into(), line, ..Function::default() });
            (Symbol::Function(functions.len() as u32 - 1), offset)
        });
        let Symbol::Function(index) = entry.0 else { return Err(self.cursor.defined_twice(name)) };
        if !self.cursor.at("{") {
            return self.cursor.expect(";");
        }
        if functions[index as usize].is_defined() {
            return Err(self.cursor.defined_twice(name));
        }
        let definition = Definition {
            offset,
            first_variable: self.contents.variables.len() as u32,
            first_shared: self.contents.shared.len() as u32,
        };
        let parser = FunctionParser::new(&mut self.cursor, &self.contents, definition, false);
        let parsed = parser.parse(&header)?;
        for variable in parsed.statics {
            self.add(variable);
        }
        let contents = &mut self.contents;
        for taken in parsed.addresses_taken {
            contents.functions[taken as usize].address_taken = true;
        }
        let function = &mut contents.functions[index as usize];
        (function.line, function.definition) = (line, Some(definition));
        (function.uses, function.calls_indirectly) = (parsed.uses, parsed.calls_indirectly);
        if let Some(mut kernel) = header.kernel {
            function.is_kernel = true;
            kernel.local_bytes = parsed.body.frame_bytes as usize;
            contents.kernel_indices.insert(kernel.name.clone(), contents.kernels.len());
            contents.kernels.push(kernel);
            contents.entries.push(index);
        }
        Ok(())
    }
}
