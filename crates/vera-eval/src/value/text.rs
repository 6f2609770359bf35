//! Strings. A long one is joined or sliced without a copy, so that a loop that builds one up or
//! takes one apart is linear.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use crate::OpError;
use crate::heap::{self, Charge};
use crate::meter::Meter;

/// Up to this many bytes, a copy costs less than sharing.
const MAX_COPIED_BYTES: usize = 256;

/// A string: any bytes, since a slice may split a character.
#[derive(Clone)]
#[repr(transparent)]
pub struct Text(Rc<Rope>);

/// How the bytes of a text are held.
enum Rope {
    Whole(Bytes),
    /// At least half of a text that is no slice itself, so that little is kept alive unseen.
    Slice {
        of: Text,
        range: Range<usize>,
        _charge: Charge,
    },
    Joined(Box<Joined>),
}

struct Bytes {
    bytes: Vec<u8>,
    _charge: Charge,
}

/// Has its halves until it is first read, and its bytes from then on.
struct Joined {
    len: usize,
    halves: RefCell<Option<[Text; 2]>>,
    bytes: OnceCell<Bytes>,
    _charge: Charge,
}

impl Text {
    pub(crate) fn new(bytes: Vec<u8>) -> Text {
        Text(Rc::new(Rope::Whole(Bytes::new(bytes))))
    }

    /// The first call on a long text that was joined copies its pieces into one.
    pub fn as_bytes(&self) -> &[u8] {
        match &*self.0 {
            Rope::Whole(whole) => &whole.bytes,
            Rope::Slice { of, range, .. } => &of.as_bytes()[range.clone()],
            Rope::Joined(joined) => &joined.bytes.get_or_init(|| joined.flatten_halves()).bytes,
        }
    }

    /// Like [`Text::as_bytes`], but `None` if that would have to copy.
    #[inline]
    pub fn bytes_at_hand(&self) -> Option<&[u8]> {
        match &*self.0 {
            Rope::Whole(whole) => Some(&whole.bytes),
            Rope::Slice { of, range, .. } => of.bytes_at_hand()?.get(range.clone()),
            Rope::Joined(joined) => joined.bytes.get().map(|whole| &whole.bytes[..]),
        }
    }

    /// Whether it has no byte.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// With U+FFFD for what is not UTF-8.
    pub fn to_str_lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.as_bytes())
    }

    /// Like [`Text::as_bytes`], but pays for the copy if one is needed.
    pub(crate) fn read(&self, meter: &Meter<'_>) -> Result<&[u8], OpError> {
        if let Some(bytes) = self.bytes_at_hand() {
            return Ok(bytes);
        }
        meter.reserve(self.len(), 1)?;
        Ok(self.as_bytes())
    }

    /// In bytes.
    #[inline]
    pub fn len(&self) -> usize {
        match &*self.0 {
            Rope::Whole(whole) => whole.bytes.len(),
            Rope::Slice { range, .. } => range.len(),
            Rope::Joined(joined) => joined.len,
        }
    }

    /// `range` lies within the text.
    pub(crate) fn slice(&self, range: Range<usize>, meter: &Meter<'_>) -> Result<Text, OpError> {
        let (of, range) = match &*self.0 {
            Rope::Slice { of, range: own, .. } => {
                (of, own.start + range.start..own.start + range.end)
            }
            Rope::Whole(_) | Rope::Joined(_) => (self, range),
        };
        let bytes = of.read(meter)?;
        if range.len() > MAX_COPIED_BYTES && range.len() >= bytes.len() / 2 {
            return Ok(Text(Rc::new(Rope::Slice {
                of: of.clone(),
                range,
                _charge: Charge::new(0),
            })));
        }
        Text::copy_of(&[&bytes[range]], meter)
    }

    /// Refuses a result that there would be no room to read.
    pub(crate) fn concat(&self, next: &Text, meter: &Meter<'_>) -> Result<Text, OpError> {
        let are_short =
            |left: &Text, right: &Text| left.len().saturating_add(right.len()) <= MAX_COPIED_BYTES;
        let merge =
            |left: &Text, right: &Text| Text::copy_of(&[left.as_bytes(), right.as_bytes()], meter);
        if are_short(self, next) {
            return merge(self, next);
        }
        let len = self.len().saturating_add(next.len());
        meter.grow(len)?;
        // Short pieces at either end are merged, or each would cost far more than its bytes.
        let halves = match (self.halves(), next.halves()) {
            _ if self.is_empty() => return Ok(next.clone()),
            _ if next.is_empty() => return Ok(self.clone()),
            (Some([most, end]), _) if are_short(&end, next) => [most, merge(&end, next)?],
            (_, Some([start, most])) if are_short(self, &start) => [merge(self, &start)?, most],
            _ => [self.clone(), next.clone()],
        };
        let (halves, bytes) = (RefCell::new(Some(halves)), OnceCell::new());
        let joined = Joined { len, halves, bytes, _charge: Charge::new(size_of::<Joined>()) };
        Ok(Text(Rc::new(Rope::Joined(Box::new(joined)))))
    }

    /// The parts, one after the other.
    pub(crate) fn concat_all(parts: &[&Text], meter: &Meter<'_>) -> Result<Text, OpError> {
        if parts.iter().all(|part| part.len() <= MAX_COPIED_BYTES) {
            return Text::copy_of(&Vec::from_iter(parts.iter().map(|part| part.as_bytes())), meter);
        }
        parts.iter().try_fold(Text::new(Vec::new()), |text, part| text.concat(part, meter))
    }

    pub(crate) fn copy_of(parts: &[&[u8]], meter: &Meter<'_>) -> Result<Text, OpError> {
        meter.reserve(parts.iter().map(|part| part.len()).sum(), 1)?;
        Ok(Text::new(parts.concat()))
    }

    /// `None` once its bytes lie in one piece.
    fn halves(&self) -> Option<[Text; 2]> {
        if let Rope::Joined(joined) = &*self.0 { joined.halves.borrow().clone() } else { None }
    }
}

impl Bytes {
    fn new(bytes: Vec<u8>) -> Bytes {
        Bytes { _charge: Charge::new(bytes.capacity()), bytes }
    }
}

impl Joined {
    fn flatten_halves(&self) -> Bytes {
        let mut bytes = Vec::with_capacity(self.len);
        let mut pending = Vec::from_iter(self.halves.take().into_iter().flatten().rev());
        while let Some(piece) = pending.pop() {
            match piece.halves() {
                Some([left, right]) => pending.extend([right, left]),
                None => bytes.extend_from_slice(piece.as_bytes()),
            }
        }
        Bytes::new(bytes)
    }
}

impl Drop for Joined {
    fn drop(&mut self) {
        heap::release(self.halves.take());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::heap::live_bytes;
    use crate::{Limits, Resource};

    #[test]
    fn joins_and_slices_give_the_bytes_that_copies_would() {
        let (meter, mut random) = (Meter::unlimited(), fastrand::Rng::with_seed(1));
        let before = live_bytes();
        let mut pool = Vec::from_iter(
            [0, 1, 7, MAX_COPIED_BYTES, MAX_COPIED_BYTES + 1, 3 * MAX_COPIED_BYTES].map(|len| {
                let bytes = Vec::from_iter((0..len).map(|_| random.u8(..)));
                (Text::new(bytes.clone()), bytes)
            }),
        );
        for _ in 0..3_000 {
            let [(left, first), (right, second)] = [6, pool.len()].map(|among| {
                let among = if random.bool() { among } else { pool.len() };
                pool[random.usize(..among)].clone()
            });
            let start = random.usize(..=first.len() / 2);
            let range = start..random.usize(start.max(first.len() * 3 / 4)..=first.len());
            pool.push(match random.u32(..5) {
                _ if first.len() + second.len() > 20 * MAX_COPIED_BYTES => continue,
                0 => (left.slice(range.clone(), &meter).unwrap(), first[range].to_vec()),
                1 => {
                    let text = Text::concat_all(&[&left, &right, &left], &meter).unwrap();
                    (text, [&first[..], &second, &first].concat())
                }
                _ => (left.concat(&right, &meter).unwrap(), [first, second].concat()),
            });
        }
        random.shuffle(&mut pool);
        for (text, bytes) in pool {
            assert_eq!((text.len(), text.as_bytes()), (bytes.len(), &bytes[..]));
        }
        assert_eq!(live_bytes(), before);
    }

    #[test]
    fn building_at_either_end_and_peeling_cost_fuel_and_memory_in_proportion() {
        const TURNS: usize = 100_000;
        let limits = Limits { fuel: 20 * TURNS as u64, memory_bytes: 8 * TURNS, ..Limits::TRIAL };
        let (meter, piece) = (Meter::new(limits, &|| false), Text::new(b"a".to_vec()));
        let mut text = (0..TURNS).fold(piece.clone(), |text, turn| {
            let [left, right] = if turn < TURNS / 2 { [&text, &piece] } else { [&piece, &text] };
            left.concat(right, &meter).unwrap()
        });
        for _ in 0..TURNS {
            text = text.slice(1..text.len(), &meter).unwrap();
        }
        assert_eq!(text.as_bytes(), b"a");
    }

    #[test]
    fn a_deep_text_is_read_and_dropped_on_a_small_stack() {
        let (meter, piece) = (Meter::unlimited(), Text::new(vec![b'a'; MAX_COPIED_BYTES]));
        let deep =
            || (1..50_000).fold(piece.clone(), |text, _| text.concat(&piece, &meter).unwrap());
        assert_eq!(deep().len(), 50_000 * MAX_COPIED_BYTES);
        assert_eq!(deep().as_bytes().len(), 50_000 * MAX_COPIED_BYTES);
    }

    #[test]
    fn sharing_does_not_get_round_the_limit_on_memory() {
        let meter = Meter::new(Limits { memory_bytes: 3 << 19, ..Limits::PROGRAM }, &|| false);
        let doubled = |times| {
            (0..times).try_fold(Text::new(b"a".to_vec()), |text, _| text.concat(&text, &meter))
        };
        let out_of_memory = Some(OpError::Exhausted(Resource::Memory));
        assert_eq!(doubled(21).err(), out_of_memory);
        let (first, second) = (doubled(20).unwrap(), doubled(20).unwrap());
        assert_eq!(first.read(&meter).map(<[u8]>::len), Ok(1 << 20));
        assert_eq!(second.read(&meter).err(), out_of_memory);
    }
}
