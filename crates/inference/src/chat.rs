//! Turns a conversation into tokens, by the model's own chat template.

use std::collections::BTreeSet;

use minijinja::{Environment, Error, ErrorKind, Value, context, syntax::SyntaxConfig};
use plenum_agents::{joined, tidy};
use plenum_protocol::{AgentSettings, Channel, ModelProblem, ReasoningEffort, Speaker, Turn};
use tokenizers::{EncodeOptions, Tokenizer};

use crate::{
    fault::{Fault, Result},
    gguf::{self, Gguf},
    vocabulary::{self, GUARD},
};

pub const TEMPLATE_KEY: &str = "tokenizer.chat_template";
/// Keys of a model that Plenum quantised.
pub const START_TOKEN_KEY: &str = "plenum.bos_token";
pub const END_TOKEN_KEY: &str = "plenum.eos_token";
pub const STOP_TOKENS_KEY: &str = "plenum.eos_token_ids";

const TEMPLATE: &str = "chat template";
/// A template is a program from a stranger. Real ones take a few hundred steps for each message.
const MAX_TEMPLATE_STEPS: u64 = 20_000_000;
/// Many files name only the token that ends a document, and not the one that ends a turn.
const TURN_ENDS: [&str; 5] = ["<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<|endoftext|>", "<|end_of_text|>"];
/// Text has about 4 bytes for each token. What is longer than this allows is refused without being tokenised.
const MAX_BYTES_PER_TOKEN: usize = 24;
const USUAL_BYTES_PER_TOKEN: usize = 4;

pub struct Chat {
    pub tokenizer: Tokenizer,
    pub stop_tokens: BTreeSet<u32>,
    templates: Environment<'static>,
    start_token: String,
    end_token: String,
    /// Whether a prompt gets the start token even if the template leaves it out.
    needs_start_token: bool,
    can_think: bool,
    /// The characters with which added tokens begin.
    openers: BTreeSet<char>,
}

pub struct Prompt {
    pub tokens: Vec<u32>,
    /// The template has opened the reasoning for the model.
    pub is_thinking: bool,
    pub ignores_effort: bool,
}

impl Chat {
    pub fn load(gguf: &Gguf) -> Result<Self> {
        let template = gguf.text(TEMPLATE_KEY).ok_or_else(no_template)?;
        let tokenizer = vocabulary::load(gguf)?;
        let spelling = |own, usual| gguf.text(own).or(vocabulary::named_token(gguf, usual)).unwrap_or_default().into();
        let end_token: String = spelling(END_TOKEN_KEY, "tokenizer.ggml.eos_token_id");
        let added = tokenizer.get_added_vocabulary().get_added_tokens_decoder();

        let listed = gguf.list(STOP_TOKENS_KEY).iter().map(gguf::count);
        let numbered = listed.chain([gguf.count("tokenizer.ggml.eot_token_id")]).flatten().map(|token| token as u32);
        let spelled = TURN_ENDS.into_iter().chain([&*end_token]).filter_map(|token| tokenizer.token_to_id(token));
        let is_sentence_piece = gguf.text("tokenizer.ggml.model") == Some("llama");
        let openers = added.filter_map(|(_, token)| token.content.chars().next());
        Ok(Self {
            stop_tokens: numbered.chain(spelled).collect(),
            templates: compile(template).map_err(|error| Fault::Unsupported(error.to_string()))?,
            start_token: spelling(START_TOKEN_KEY, "tokenizer.ggml.bos_token_id"),
            needs_start_token: gguf.flag("tokenizer.ggml.add_bos_token").unwrap_or(is_sentence_piece),
            can_think: template.contains("enable_thinking"),
            openers: openers.filter(|opener| !opener.is_whitespace()).collect(),
            end_token,
            tokenizer,
        })
    }

    /// Refuses a conversation that leaves no room for an answer in `context_tokens`.
    pub fn prompt(&self, turns: Vec<Turn>, settings: &AgentSettings, context_tokens: usize) -> Result<Prompt> {
        let too_long = |tokens: usize| {
            Err(ModelProblem::ModelContextFull { prompt_tokens: tokens as u64, context_tokens: context_tokens as u32 })
        };
        let system = Some(("system", settings.system_prompt.clone())).filter(|(_, text)| !text.trim().is_empty());
        let role = |turn: &Turn| if turn.speaker == Speaker::Person { "user" } else { "assistant" };
        let said = tidy(turns).into_iter().map(|turn| (role(&turn), joined(&turn, Channel::Text)));
        let said: Vec<_> = system.into_iter().chain(said).collect();
        let bytes: usize = said.iter().map(|(_, text)| text.len()).sum();
        if bytes / MAX_BYTES_PER_TOKEN > context_tokens {
            too_long(bytes / USUAL_BYTES_PER_TOKEN)?;
        }

        let messages: Vec<_> =
            said.iter().map(|(role, text)| context! { role => *role, content => self.guard(text) }).collect();
        let thinks = settings.reasoning_effort.map(|effort| Value::from(effort != ReasoningEffort::Off));
        let variables = context! {
            messages,
            add_generation_prompt => true,
            bos_token => self.start_token.as_str(),
            eos_token => self.end_token.as_str(),
            enable_thinking => thinks.unwrap_or_default(),
        };
        let rendered = self.templates.get_template(TEMPLATE).and_then(|template| template.render(variables));
        let mut text = rendered.map_err(Fault::failed)?;
        if self.needs_start_token && !text.starts_with(&self.start_token) {
            text.insert_str(0, &self.start_token);
        }
        let encoded = self.tokenizer.encode(&text, &EncodeOptions::no_specials()).wait().map_err(Fault::failed)?;
        let tokens: Vec<u32> = encoded.iter().flat_map(|encoding| encoding.ids()).copied().collect();
        if tokens.is_empty() {
            return Err(Fault::failed("its chat template gave no text"));
        }
        if tokens.len() >= context_tokens {
            too_long(tokens.len())?;
        }
        let ignores_effort = !self.can_think && settings.reasoning_effort.is_some();
        Ok(Prompt { tokens, is_thinking: text.trim_end().ends_with("<think>"), ignores_effort })
    }

    /// Only the template may spell an added token.
    fn guard(&self, text: &str) -> String {
        let guarded = |character| [Some(character), self.openers.contains(&character).then_some(GUARD)];
        text.chars().flat_map(guarded).flatten().collect()
    }
}

pub fn no_template() -> Fault {
    Fault::Unsupported("it has no chat template, so it is probably a base model".into())
}

/// Sets Jinja up as Transformers does.
fn compile(template: &str) -> Result<Environment<'static>, Error> {
    if plenum_protocol::jinja::is_template_too_long(template) {
        return Err(Error::new(ErrorKind::SyntaxError, "an expression in its chat template is too long"));
    }
    let mut templates = Environment::new();
    templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    templates.set_fuel(Some(MAX_TEMPLATE_STEPS));
    templates.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    let refusal = |message: String| Error::new(ErrorKind::InvalidOperation, message);
    templates.add_function("raise_exception", move |message: String| Err::<Value, _>(refusal(message)));
    templates.add_function("strftime_now", move |format: String| {
        jiff::fmt::strtime::format(format, &jiff::ZonedDateTime::now()).map_err(|error| refusal(error.to_string()))
    });
    // Python's Jinja reads every kind of line end as a line feed.
    templates.add_template_owned(TEMPLATE, template.replace("\r\n", "\n"))?;
    Ok(templates)
}
