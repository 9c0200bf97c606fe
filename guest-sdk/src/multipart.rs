//! `multipart/form-data`, for uploads.
//!
//! ```
//! use sluice_guest::http::Request;
//! use sluice_guest::multipart::Form;
//!
//! let form = Form::new().text("chat_id", "7").file("document", "notes.txt", b"milk");
//! let request = Request::post("https://api.example.com/upload").multipart(&form);
//! ```

use crate::http::Request;

/// The fields of a form, for [`Request::multipart`].
#[derive(Default)]
#[must_use]
pub struct Form<'a> {
    /// The headers of each field, and its value.
    fields: Vec<(String, &'a [u8])>,
}

impl<'a> Form<'a> {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn text(self, name: &str, value: &'a str) -> Self {
        self.field(name, "", value.as_bytes())
    }

    pub fn file(self, name: &str, file_name: &str, bytes: &'a [u8]) -> Self {
        let more = format!("; filename={}\r\nContent-Type: application/octet-stream", quoted(file_name));
        self.field(name, &more, bytes)
    }

    fn field(mut self, name: &str, more: &str, value: &'a [u8]) -> Self {
        self.fields.push((format!("Content-Disposition: form-data; name={}{more}", quoted(name)), value));
        self
    }

    /// The first of a series that no field holds. One pass finds it, whatever the fields are.
    fn boundary(&self) -> String {
        const STEM: &str = "sluice-boundary-";
        const DIGITS: usize = 10;
        let pieces = self.fields.iter().flat_map(|(headers, value)| [headers.as_bytes(), value]);
        let taken: std::collections::BTreeSet<&[u8]> = pieces
            .flat_map(|piece| memchr::memmem::find_iter(piece, STEM).map(move |at| &piece[at + STEM.len()..]))
            .filter_map(|after| after.get(..DIGITS))
            .collect();
        let mut numbers = (0..=taken.len()).map(|number| format!("{number:0DIGITS$}"));
        let free = numbers.find(|number| !taken.contains(number.as_bytes())).expect("more numbers than are taken");
        format!("{STEM}{free}")
    }
}

impl Request {
    /// Sets the body to `form`, with its `Content-Type`.
    pub fn multipart(self, form: &Form) -> Self {
        let boundary = form.boundary();
        let line = format!("--{boundary}");
        let mut pieces: Vec<&[u8]> = Vec::new();
        for (headers, value) in &form.fields {
            pieces.extend([line.as_bytes(), b"\r\n", headers.as_bytes(), b"\r\n\r\n", value, b"\r\n"]);
        }
        pieces.extend([line.as_bytes(), b"--\r\n"]);
        self.header("content-type", format!("multipart/form-data; boundary={boundary}")).body(pieces.concat())
    }
}

/// Percent-encodes, as browsers do, whatever could end the string or its line.
fn quoted(name: &str) -> String {
    let encode = |c: char| match c {
        '"' | '\\' | '\0'..' ' | '\x7f' => format!("%{:02X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", name.chars().map(encode).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn body(form: &Form) -> String {
        String::from_utf8_lossy(&Request::post("").multipart(form).body).into_owned()
    }

    #[test]
    fn a_file_name_stays_inside_its_quotes() {
        assert_eq!(
            body(&Form::new().text("chat", "7").file("file", "é\"\r\nX: y\\", b"hi")),
            "--sluice-boundary-0000000000\r\nContent-Disposition: form-data; name=\"chat\"\r\n\r\n7\r\n\
             --sluice-boundary-0000000000\r\n\
             Content-Disposition: form-data; name=\"file\"; filename=\"é%22%0D%0AX: y%5C\"\r\n\
             Content-Type: application/octet-stream\r\n\r\nhi\r\n--sluice-boundary-0000000000--\r\n"
        );
    }

    #[test]
    fn the_boundary_is_in_no_field() {
        let mut earlier = String::new();
        for _ in 0..12 {
            let form = Form::new().file("file", "form.txt", earlier.as_bytes());
            assert!(!earlier.contains(&form.boundary()));
            earlier = body(&form);
        }
    }
}
