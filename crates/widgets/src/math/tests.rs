use egui::{Context, RawInput};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const ROOM: Room = Room { size: 14.0, color: Color32::WHITE, width: 300.0 };

fn with_fonts<T>(mut work: impl FnMut(&mut FontsView) -> T) -> T {
    let ctx = Context::default();
    crate::fonts::install(&ctx);
    let mut result = None;
    ctx.run_ui(RawInput::default(), |ui| result = Some(ui.fonts_mut(&mut work))).textures_delta.clear();
    result.unwrap()
}

/// Each run of glyphs, with the middle of its ink.
fn symbols(drawing: &Drawing) -> Vec<(String, egui::Pos2)> {
    let symbol = |shape: &Shape| match shape {
        Shape::Text(text) => Some((text.galley.text().to_owned(), shape.visual_bounding_rect().center())),
        _ => None,
    };
    drawing.shapes.iter().filter_map(symbol).collect()
}

#[test]
fn scripts_limits_and_fractions_are_stacked() {
    let drawing = with_fonts(|fonts| display(fonts, r"x_1^2 + \sum_3^4 \frac{5}{6}", ROOM)).unwrap();
    let symbols = symbols(&drawing);
    let at = |text: &str| symbols.iter().find(|symbol| symbol.0 == text).unwrap().1;
    assert!(at("2").y < at("𝑥").y - 3.0 && at("𝑥").y < at("1").y - 3.0 && at("1").x > at("𝑥").x);
    for (above, below) in [("4", "∑"), ("∑", "3"), ("5", "6")] {
        assert!(at(above).y < at(below).y - 10.0 && (at(above).x - at(below).x).abs() < 2.0, "{above} {below}");
    }
    assert!((at("𝑥").x + at("5").x - ROOM.width).abs() < 10.0);
}

#[test]
fn what_models_write_is_drawn_with_bundled_glyphs() {
    for latex in [
        r"\boxed{x = \frac{-b \pm \sqrt{b^2-4ac}}{2a}} \tag{1}",
        r"i\hbar\partial_t \psi = \hat H \psi, \quad \mathbb{R}^n, \mathcal{L}, \mathfrak{g}, \bm\theta, \mathscr F",
        r"\operatorname*{arg\,max}_x \lVert x \rVert_2 \leq 50% \implies a \equiv b \mod n \pmod{7}",
        r"a &= b \\ &= c \nonumber",
        r"a \\ b",
        r"\begin{align*} a &= b & c &= d \\ e &= f \label{eq} \end{align*}",
        r"\left[\begin{array}{cc|c} 1 & 2 & 3 \\ \hline 4 & 5 & 6 \end{array}\right]",
        r"\begin{cases} 1 & \text{if } x \ge 0 \\ 0 & \mbox{otherwise} \end{cases}",
        r"\underbrace{a + \cdots + a}_{n} \binom{n}{k} \vec v \dot x \tilde y \overline{z} f'(x) 90^\circ \sqrt[3]{2}",
        r"\iint \oint \prod \bigcup \nabla \infty \forall \exists \notin \subseteq \mapsto \langle a \mid b \rangle",
    ] {
        let drawing = with_fonts(|fonts| display(fonts, latex, ROOM)).unwrap_or_else(|| panic!("{latex}"));
        assert!(symbols(&drawing).iter().all(|(text, _)| text.chars().all(crate::fonts::is_bundled)), "{latex}");
    }
}

#[test]
fn every_letter_of_every_alphabet_has_a_glyph() {
    let letters: String = ('a'..='z').chain('A'..='Z').chain('0'..='9').chain('α'..='ω').collect();
    for alphabet in ["mathit", "mathbb", "mathcal", "mathfrak", "mathtt", "boldsymbol"] {
        assert!(tree::parse(&format!(r"\{alphabet}{{{letters}}}")).is_some(), "{alphabet}");
    }
}

#[test]
fn what_is_broken_or_unbounded_is_refused() {
    let nested = format!("{}x{}", "{".repeat(900), "}".repeat(900));
    let chained = r"\not".repeat(500) + "x";
    for latex in [r"\frac{a", r"\unknown", r"\def\a{\a\a}\a", r"\maltese", &nested, &chained, &"x".repeat(3000), ""] {
        assert_eq!(tree::parse(latex), None, "{latex}");
    }
}

#[rustfmt::skip]
fn latex() -> impl Strategy<Value = String> {
    let leaf = prop::sample::select(&[
        "x", "12", "+", "=", ",", "(", ")", r"\alpha ", r"\sum ", r"\int ", r"\quad ", r"\!", r"\text{ a é }", "", r"\\", "&", "^", "%",
        r"\bigg|", r"\hspace{99999cm}",
    ]);
    leaf.prop_map(str::to_owned).prop_recursive(4, 60, 8, |inner| {
        let form = prop::sample::select(&[
            r"\frac{A}{B}", "{A}^{B}", "{A}_{B}", r"\sqrt[A]{B}", r"\left(A\right\}B", r"\hat{A}B", r"\boxed{A}B", "A=B", "A+B",
            r"\begin{pmatrix}A&B\\B\end{pmatrix}", r"\begin{aligned}A&=B\\&A\end{aligned}",
        ]);
        (form, inner.clone(), inner).prop_map(|(form, a, b)| form.replace('A', &a).replace('B', &b))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_leaves_its_room(formulas in prop::collection::vec(latex(), 20), width in 40.0..400.0_f32) {
        let room = Room { width, ..ROOM };
        with_fonts(|fonts| {
            for latex in &formulas {
                for drawing in inline(fonts, latex, room).into_iter().flatten().chain(display(fonts, latex, room)) {
                    assert!(drawing.width <= width + 1.0 && (drawing.ascent + drawing.descent).is_finite(), "{latex}");
                }
            }
        });
    }
}

#[test]
fn fuzzed_formulas_are_drawn_or_refused() {
    let samples = [
        r"\sum_{i=1}^n \frac{\sqrt[3]{x}}{\left(y\right)} \text{if 猫}",
        r"\begin{pmatrix}a & \hat b \\ \mathbb{R} & \kern2em d\end{pmatrix}",
    ];
    with_fonts(|fonts| {
        let fonts = std::cell::RefCell::new(fonts);
        plenum_testing::fuzz_text(&samples, |latex| drop(display(&mut fonts.borrow_mut(), latex, ROOM)));
    });
}
