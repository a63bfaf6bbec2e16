//! Leaves out the labels of a template that no one has filled in, such as `- **Age:**`.

use super::readable::{Block, BlockKind};

/// A longer line that ends in a colon is a sentence.
const MAX_WORDS: usize = 4;

/// `blocks` without each label that has no value on its line, and nothing under it.
pub fn removed_from(mut blocks: Vec<Block>) -> Vec<Block> {
    let is_bare_label = |block: &Block| {
        block.text.ends_with(':') && !block.is_heading() && block.text.split(' ').count() <= MAX_WORDS
    };
    // A text of one line is a value, not a label, even if it ends in a colon.
    if blocks.len() < 2 || !blocks.iter().any(is_bare_label) {
        return blocks;
    }
    let mut is_empty = vec![false; blocks.len()];
    for (index, block) in blocks.iter().enumerate().rev().filter(|(_, block)| is_bare_label(block)) {
        is_empty[index] = blocks.get(index + 1).is_none_or(|next| {
            let is_next_label = next.kind == block.kind && next.text.contains(':');
            let is_in_list = matches!(block.kind, BlockKind::Bullet { .. });
            next.is_heading() || (is_next_label && (is_in_list || is_empty[index + 1]))
        });
    }
    let (mut new_indexes, mut kept) = (Vec::with_capacity(blocks.len()), Vec::new());
    for (block, is_empty) in blocks.drain(..).zip(is_empty) {
        new_indexes.push(kept.len());
        if !is_empty {
            kept.push(Block { parent: block.parent.map(|parent| new_indexes[parent]), ..block });
        }
    }
    kept
}
