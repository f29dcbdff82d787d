use cuvee_image::{Image, ImageError};

const HEADER: &str = ".version 8.0\n.target sm_90a\n.address_size 64\n";

fn cleaned(text: impl AsRef<[u8]>) -> String {
    String::from_utf8(Image::new(text.as_ref()).unwrap().as_bytes().to_vec()).unwrap()
}

#[test]
fn ptx_as_editors_save_it_becomes_the_clean_file() {
    let clean = format!("// A comment\n/* of two\nlines */\n{HEADER}");
    assert_eq!(cleaned(format!("\u{feff}{clean}")), clean);
    assert_eq!(cleaned(clean.replace('\n', "\r\n")), clean);
    assert_eq!(cleaned(HEADER.replace('\n', "\r")), HEADER);
    assert_eq!(cleaned(format!("{clean}\0\0")), clean);
}

#[test]
fn accents_in_comments_and_paths_become_ascii_on_the_same_lines() {
    let text = format!("// é\n/* é\n*/{HEADER}.file 1 \"C:\\José//a.cu\"\n");
    assert_eq!(cleaned(&text), text.replace('é', "??"));
    assert_eq!(cleaned([b"// \xe9\n", HEADER.as_bytes()].concat()), format!("// ?\n{HEADER}"));
}

#[test]
fn a_stray_byte_is_reported_with_its_place() {
    for (tail, column, byte) in [(".entry é()", 8, 0xc3), ("// \0 more\n", 4, 0)] {
        let error = Image::new(format!("{HEADER}{tail}").as_bytes()).unwrap_err();
        assert_eq!(error, ImageError::StrayByte { line: 4, column, byte });
    }
}

#[test]
fn nothing_but_blanks_and_comments_is_empty() {
    for text in ["", "\0", " \n", "\u{feff}", "// later\n", "/* open"] {
        assert_eq!(Image::new(text.as_bytes()).unwrap_err(), ImageError::Empty, "{text:?}");
    }
}

#[test]
fn other_text_is_refused_with_the_word_that_is_wrong() {
    for (text, message) in [
        ("\n__global__ void k() {}", "line 2 has \"__global__\" where PTX has .version"),
        (".version eight", "\"eight\" where PTX has a version"),
        (".version 8.0\n", "line 2 has \"\" where PTX has .target"),
        (".version 8.0\n.target hopper", "\"hopper\" where PTX has an architecture"),
    ] {
        let error = Image::new(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn the_target_is_found_among_other_options() {
    let image = Image::new(b".version 8.8 .target debug, sm_100f").unwrap();
    assert_eq!(image.targets()[0].to_string(), "PTX 8.8 for sm_100f");
}
