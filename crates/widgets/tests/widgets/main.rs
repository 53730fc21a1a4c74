//! The widgets, driven by label.

mod editor;
mod editor_words;
mod feed;
mod graph;
mod markdown;
mod tab_order;
