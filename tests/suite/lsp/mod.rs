//! The language server, through the real program. In a script, `§` marks the cursor.

mod completion;
mod editor;
mod help;
mod names;
mod neovim;
mod protocol;
mod reports;
