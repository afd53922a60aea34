//! The JPEG decoder fills what is missing with grey, and says nothing.

const START_OF_SCAN: u8 = 0xda;
const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];

/// Whether no end follows the start of the picture. The segments before that are skipped, since a thumbnail in them has an
/// end of its own.
pub fn is_cut_short(bytes: &[u8]) -> bool {
    let mut rest = bytes.get(2..).unwrap_or_default();
    loop {
        rest = match rest {
            [0xff, START_OF_SCAN, scans @ ..] => return memchr::memmem::find(scans, &END_OF_IMAGE).is_none(),
            [0xff, 0x01..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            // Padding may stand between segments.
            [_, after @ ..] => after,
            [] => return true,
        };
    }
}
