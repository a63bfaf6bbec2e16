// The table's shape, shared by the build script that writes it and the counter that reads it.
// `words` holds each token as a length byte and its bytes, in order of rank; a slot holds a token's
// offset there, or 0.

/// The table's size: about two and a half slots for each token.
pub const SLOTS: usize = 1 << 19;

/// The slots in which a token may be, in the order to try them.
pub fn probes(token: &[u8]) -> impl Iterator<Item = usize> {
    let first = xxhash_rust::xxh3::xxh3_64(token) as usize % SLOTS;
    (0..SLOTS).map(move |step| (first + step) % SLOTS)
}
