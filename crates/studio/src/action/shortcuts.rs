//! The keys of each action.

use egui::{Context, Event, Key, KeyboardShortcut, Modifiers};
use strum::VariantArray;

use super::Action;

impl Action {
    /// The first is the one shown.
    fn shortcuts(self) -> &'static [(Modifiers, Key)] {
        const COMMAND: Modifiers = Modifiers::COMMAND;
        const SHIFTED: Modifiers = COMMAND.plus(Modifiers::SHIFT);
        const CTRL_SHIFTED: Modifiers = Modifiers::CTRL.plus(Modifiers::SHIFT);
        match self {
            Self::NewComparison => &[(COMMAND, Key::N)],
            Self::NewBlindComparison => &[(SHIFTED, Key::N)],
            Self::NewChat => &[(COMMAND, Key::T)],
            Self::NewTerminal => &[(SHIFTED, Key::T)],
            Self::GoToTerminal => &[(Modifiers::CTRL, Key::Backtick)],
            Self::FindInChat => &[(COMMAND, Key::F)],
            Self::GoToChat => &[(COMMAND, Key::Num2)],
            Self::AddToLineUp => &[(COMMAND, Key::L)],
            Self::StopAll => &[(COMMAND, Key::Period)],
            Self::PreviousQuestion => &[(Modifiers::ALT, Key::ArrowUp)],
            Self::NextQuestion => &[(Modifiers::ALT, Key::ArrowDown)],
            Self::RenameConversation => &[(Modifiers::NONE, Key::F2)],
            Self::RunWorkflow => &[(Modifiers::NONE, Key::F5)],
            Self::Scan => &[(COMMAND, Key::R)],
            Self::SearchHistory => &[(SHIFTED, Key::F)],
            Self::GoToCompare => &[(COMMAND, Key::Num1)],
            Self::GoToActivity => &[(COMMAND, Key::Num3)],
            Self::GoToMesh => &[(COMMAND, Key::Num4)],
            Self::GoToWorkflows => &[(COMMAND, Key::Num5)],
            Self::SaveSkill => &[(COMMAND, Key::S)],
            Self::GoToSkills => &[(COMMAND, Key::Num6)],
            Self::GoToTasks => &[(COMMAND, Key::Num7)],
            Self::GoToSettings => &[(COMMAND, Key::Comma)],
            Self::OpenPalette => &[(COMMAND, Key::K), (SHIFTED, Key::P)],
            Self::ToggleSidebar => &[(COMMAND, Key::B)],
            Self::SwitchArea => &[(SHIFTED, Key::E), (Modifiers::NONE, Key::F6)],
            Self::NextTab => &[(Modifiers::CTRL, Key::Tab), (COMMAND, Key::PageDown)],
            Self::PreviousTab => &[(CTRL_SHIFTED, Key::Tab), (COMMAND, Key::PageUp)],
            Self::SplitRight => &[(COMMAND, Key::Backslash)],
            Self::CloseTab => &[(COMMAND, Key::W)],
            Self::ZoomIn => &[(COMMAND, Key::Equals), (COMMAND, Key::Plus)],
            Self::ZoomOut => &[(COMMAND, Key::Minus)],
            Self::ZoomReset => &[(COMMAND, Key::Num0)],
            Self::Lock => &[(SHIFTED, Key::L)],
            Self::Quit => &[(COMMAND, Key::Q)],
            _ => &[],
        }
    }

    /// Empty where there is none.
    pub fn keys(self, ctx: &Context) -> String {
        let Some(&(modifiers, key)) = self.shortcuts().first() else { return String::new() };
        let keys = ctx.format_shortcut(&KeyboardShortcut::new(modifiers, key));
        // egui spells punctuation out.
        if key.symbol_or_name().is_ascii() || key == Key::Minus {
            keys.replace(key.name(), key.symbol_or_name())
        } else {
            keys
        }
    }

    /// Takes this frame's first shortcut, before a text field can, and gives its place among the events.
    pub fn pressed(ctx: &Context) -> Option<(Self, usize)> {
        let editor_finds = plenum_widgets::editor::has_keyboard(ctx);
        let terminal_claims = plenum_terminal::claims(ctx);
        let action_of = |event: &Event| {
            let Event::Key { key, pressed: true, modifiers, .. } = event else { return None };
            if (editor_finds && *key == Key::F && !modifiers.shift) || terminal_claims(*key, *modifiers) {
                return None;
            }
            let all =
                Self::VARIANTS.iter().flat_map(|action| action.shortcuts().iter().map(move |keys| (*action, keys)));
            let matching =
                all.filter(|(_, (wanted, wanted_key))| wanted_key == key && modifiers.matches_logically(*wanted));
            // A shortcut also matches with an extra Shift, so one that names Shift wins.
            matching.max_by_key(|(_, (wanted, _))| wanted.shift).map(|(action, _)| action)
        };
        ctx.input_mut(|input| {
            let found = input.events.iter().enumerate().find_map(|(place, event)| Some((action_of(event)?, place)));
            found.inspect(|(_, place)| drop(input.events.remove(*place)))
        })
    }
}
