// The layout of the token table. The build script includes this file, so it cannot have a `//!` comment.
//
// `o200k.words` has each token in order of rank, as a length byte and then its bytes. `o200k.slots` is
// a hash table with linear probing: each slot is a token's offset in that file, or 0 if it is empty.

/// The table's size: about two and a half slots for each token.
pub const SLOTS: usize = 1 << 19;

/// The slots in which a token may be, in the order to try them.
pub fn probes(token: &[u8]) -> impl Iterator<Item = usize> {
    let first = xxhash_rust::xxh3::xxh3_64(token) as usize % SLOTS;
    (0..SLOTS).map(move |step| (first + step) % SLOTS)
}
