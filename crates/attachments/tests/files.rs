#![allow(clippy::unwrap_used, reason = "helpers of tests fail by panicking too")]

use std::{fs::File, io::Cursor};

use image::{DynamicImage, ImageFormat, RgbImage};
use lopdf::{Document, EncryptionState, EncryptionVersion, Object, Permissions, Stream, dictionary};
use plenum_attachments::{Prepared, prepare, preview};
use plenum_protocol::{FilePreview, FileProblem, FileSource, Pixels};
use proptest::{prelude::*, test_runner::RngSeed};

fn read(bytes: impl Into<Vec<u8>>) -> Result<Prepared, FileProblem> {
    prepare(FileSource::Bytes { name: "f".into(), bytes: bytes.into() })
}

fn text(bytes: impl Into<Vec<u8>>) -> String {
    String::from_utf8(read(bytes).unwrap().bytes).unwrap()
}

fn picture(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    let image = DynamicImage::from(RgbImage::from_pixel(width, height, [255, 0, 0].into()));
    image.write_to(&mut Cursor::new(&mut bytes), format).unwrap();
    bytes
}

fn pixels(prepared: Prepared, max_side: u32) -> Pixels {
    let FilePreview::Image(pixels) = preview("f", prepared.bytes, max_side).unwrap() else { panic!("not an image") };
    pixels
}

/// One page. It may draw the form `X`, which says "again" and then draws itself.
fn pdf(content: &str, password: Option<&str>) -> Vec<u8> {
    let mut document = Document::with_version("1.5");
    let font = dictionary! {"Type" => "Font", "Subtype" => "Type1", "Encoding" => "WinAnsiEncoding"};
    let form = Stream::new(dictionary! {"Subtype" => "Form"}, b"BT /F 9 Tf (again) Tj ET /X Do".to_vec());
    let resources =
        dictionary! {"Font" => dictionary! {"F" => font}, "XObject" => dictionary! {"X" => document.add_object(form)}};
    let (pages, contents) =
        (document.new_object_id(), document.add_object(Stream::new(dictionary! {}, content.into())));
    let page = document.add_object(dictionary! {"Type" => "Page", "Parent" => pages, "Contents" => contents});
    let tree = dictionary! {"Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1, "Resources" => resources};
    document.objects.insert(pages, tree.into());
    let root = document.add_object(dictionary! {"Type" => "Catalog", "Pages" => pages});
    document.trailer.set("Root", root);
    document.trailer.set("ID", vec![Object::string_literal("a"), Object::string_literal("b")]);
    if let Some(user_password) = password {
        let (owner_password, permissions) = ("owner", Permissions::all());
        let version =
            EncryptionVersion::V2 { document: &document, owner_password, user_password, key_length: 128, permissions };
        let state = EncryptionState::try_from(version).unwrap();
        document.encrypt(&state).unwrap();
    }
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

const TWO_LINES: &str = "BT /F 9 Tf 9 700 Td [(Ca) 20 (f\\351) -300 (au)] TJ 0 -12 Td (lait) Tj ET";

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let saved = "\u{FEFF}a 猫\r\nb\r";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for bytes in [saved.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(text(bytes), "a 猫\nb\n");
    }
}

#[test]
fn what_cannot_be_attached_gets_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| prepare(FileSource::Path(folder.path().join(name).display().to_string()));
    File::create(folder.path().join("large")).unwrap().set_len(65 << 20).unwrap();
    assert_eq!(at("large"), Err(FileProblem::FileTooLarge { name: "large".into(), limit_megabytes: 64 }));
    assert!(matches!(at("missing"), Err(FileProblem::FileUnreadable { .. })));
    assert!(matches!(at(""), Err(FileProblem::FileIsFolder { .. })));
    assert!(matches!(read(*b"a\0b"), Err(FileProblem::FileNotText { .. })));
    assert!(matches!(read(*b"caf\xE9"), Err(FileProblem::FileNotText { .. })));
    assert!(matches!(read(" \n"), Err(FileProblem::FileEmpty { .. })));
    assert!(matches!(read(&picture(9, 9, ImageFormat::Png)[..50]), Err(FileProblem::FileDamaged { .. })));
    let mut vast = picture(1, 1, ImageFormat::Gif);
    vast[6..10].fill(0xFF);
    assert!(matches!(read(vast), Err(FileProblem::ImageTooLarge { .. })));
    if cfg!(unix) {
        assert!(std::process::Command::new("mkfifo").arg(folder.path().join("pipe")).status().unwrap().success());
        assert!(matches!(at("pipe"), Err(FileProblem::FileIsSpecial { .. })));
    }
}

#[test]
fn images_become_png_or_jpeg_of_a_size_that_providers_take() {
    use ImageFormat::{Gif, Jpeg, Png, WebP};
    for (format, media_type) in [(Png, "image/png"), (Gif, "image/png"), (WebP, "image/png"), (Jpeg, "image/jpeg")] {
        let prepared = read(picture(4000, 8, format)).unwrap();
        assert_eq!(prepared.media_type, media_type);
        let Pixels { width, height, rgba } = pixels(prepared, u32::MAX);
        assert!((width, height) == (2000, 4) && rgba[0] > 250 && rgba[1] < 5, "{format:?}");
    }
    let pasted = |rgba| prepare(FileSource::Pixels { name: "f".into(), pixels: Pixels { width: 4, height: 2, rgba } });
    assert_eq!(pixels(pasted(vec![7; 32]).unwrap(), 2), Pixels { width: 2, height: 1, rgba: vec![7; 8] });
    assert!(matches!(pasted(vec![7; 31]), Err(FileProblem::FileDamaged { .. })));
}

#[test]
fn only_a_pdfs_drawing_is_skipped() {
    let drawing =
        "q 1 0 0 1 -.5 +2 cm [3 1] 0 d /Tj gs /P <</Tj true /B <00aF> /C (Tj)>> BDC 0 0 m 9 9 l f* % (a) Tj (\n";
    let (words, image) = (r"BT /F 9 Tf (1 2 m \) \\ (l)) Tj <41>' ET", "BI /W 1 /H 1 /BPC 8 /CS /DeviceGray ID ( EI");
    assert_eq!(text(pdf(&format!("{drawing}{words} {drawing}"), None)), "1 2 m ) \\ (l)\nA\n");
    assert_eq!(text(pdf(&format!("{drawing}{image} {TWO_LINES}"), None)), "Café au\nlait\n");
}

#[test]
fn a_pdf_gives_its_words_and_lines_or_else_its_cause() {
    assert_eq!(text(pdf(TWO_LINES, None)), "Café au\nlait\n");
    assert_eq!(text(pdf(TWO_LINES, Some(""))), "Café au\nlait\n");
    assert_eq!(text(pdf("/X Do", None)), "again\n".repeat(3));
    assert_eq!(read(pdf(TWO_LINES, Some("secret"))), Err(FileProblem::PdfEncrypted { name: "f".into() }));
    assert_eq!(read(pdf("0 0 9 9 re f", None)), Err(FileProblem::PdfWithoutText { name: "f".into() }));
    assert!(matches!(read("%PDF-1.5 and no more"), Err(FileProblem::FileDamaged { .. })));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_can_be_shown(kind in 0..3, place: prop::sample::Index, byte: u8) {
        let mut bytes = match kind {
            0 => pdf(TWO_LINES, None),
            1 => picture(3, 3, ImageFormat::Png),
            _ => picture(3, 3, ImageFormat::WebP),
        };
        *place.get_mut(&mut bytes) = byte;
        prop_assert!(read(bytes).map_or(true, |prepared| preview("f", prepared.bytes, 8).is_ok()));
    }
}
