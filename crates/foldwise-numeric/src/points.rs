//! Points stored so that one vector load gives the same coordinate of sixteen of them.

use fearless_simd::{f32x16, prelude::*};

/// The number of points in a block.
pub const LANES: usize = 16;

/// One coordinate of a block of points.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }
}

/// Points in single precision, padded with zeros to [`padded`] length.
#[derive(Clone, Debug, Default)]
pub struct Points {
    len: usize,
    dimensions: usize,
    lanes: Vec<Lanes>,
}

/// `len` rounded up to two whole blocks: the length of every array that has an entry per point.
#[inline]
pub fn padded(len: usize) -> usize {
    len.next_multiple_of(2 * LANES)
}

/// Moves one coordinate `x` to `(x + marked × shift) × stretch + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    /// Added to the marked points alone.
    pub shift: f32,
    /// The change of scale.
    pub stretch: f32,
    /// Added last.
    pub offset: f32,
}

impl Points {
    /// `len` points at the origin.
    pub fn zeros(len: usize, dimensions: usize) -> Self {
        Self { len, dimensions, lanes: vec![Lanes::default(); padded(len) / LANES * dimensions] }
    }

    /// The number of points.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no point.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of coordinates of a point.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Sets the coordinates of one point.
    #[inline]
    pub fn set(&mut self, point: usize, coordinates: impl IntoIterator<Item = f32>) {
        let block = &mut self.lanes[point / LANES * self.dimensions..][..self.dimensions];
        for (lanes, coordinate) in block.iter_mut().zip(coordinates) {
            lanes.0[point % LANES] = coordinate;
        }
    }

    /// Sets one coordinate of every point, to what `coordinate` makes of its entry in `sources`.
    pub fn set_axis<T: Copy>(&mut self, axis: usize, sources: &[T], coordinate: impl Fn(T) -> f32) {
        for (lanes, sources) in
            self.lanes.iter_mut().skip(axis).step_by(self.dimensions).zip(sources.chunks(LANES))
        {
            lanes.0.iter_mut().zip(sources).for_each(|(lane, &source)| *lane = coordinate(source));
        }
    }

    /// The coordinates of one point.
    #[inline]
    pub fn get(&self, point: usize) -> impl ExactSizeIterator<Item = f32> {
        self.block(point / LANES).iter().map(move |lanes| lanes.0[point % LANES])
    }

    /// The squared length of each point, block by block.
    pub fn squared_lengths(&self) -> impl Iterator<Item = [[f32; LANES]; 2]> {
        let of_block = |block: &[Lanes]| {
            let mut sums = [0.0; LANES];
            for lanes in block {
                sums.iter_mut().zip(lanes.0).for_each(|(sum, x)| *sum += x * x);
            }
            sums
        };
        self.pairs().map(move |blocks| blocks.map(of_block))
    }

    /// The `chosen` points, in that order.
    pub fn subset(&self, chosen: &[u32]) -> Self {
        let mut subset = Self::zeros(chosen.len(), self.dimensions);
        for (position, &point) in chosen.iter().enumerate() {
            let (to, from) = (position % LANES, point as usize % LANES);
            let block = &mut subset.lanes[position / LANES * self.dimensions..][..self.dimensions];
            block
                .iter_mut()
                .zip(self.block(point as usize / LANES))
                .for_each(|(own, lanes)| own.0[to] = lanes.0[from]);
        }
        subset
    }

    /// These points, and then the `later` ones.
    pub fn joined(&self, later: &Self) -> Self {
        let mut all = Self::zeros(self.len + later.len, self.dimensions);
        let used = |points: &Self| points.len.div_ceil(LANES) * self.dimensions;
        all.lanes[..used(self)].copy_from_slice(&self.lanes[..used(self)]);
        let (first, offset) = (self.len / LANES * self.dimensions, self.len % LANES);
        for (place, lanes) in (first..).zip(&later.lanes[..used(later)]) {
            let (head, tail) = lanes.0.split_at(LANES - offset);
            all.lanes[place].0[offset..].copy_from_slice(head);
            if let Some(next) = all.lanes.get_mut(place + self.dimensions) {
                next.0[..offset].copy_from_slice(tail);
            }
        }
        all
    }

    /// Becomes the first `len` points of `from`, moved. `marks` holds 1 where a cell is marked.
    pub fn move_from(&mut self, from: &Self, len: usize, marks: Option<&Self>, motions: &[Motion]) {
        (self.len, self.dimensions) = (len, from.dimensions);
        let size = padded(len) / LANES * from.dimensions;
        if self.lanes.len() < size {
            self.lanes.resize(size, Lanes::default());
        }
        move_lanes(&mut self.lanes[..size], &from.lanes, marks.map(|marks| &marks.lanes[..]), motions);
    }

    /// All the blocks, two by two.
    #[inline(always)]
    pub(crate) fn pairs(&self) -> impl Iterator<Item = [&[Lanes]; 2]> {
        let mut rest = &self.lanes[..];
        (0..self.len.div_ceil(2 * LANES)).map(move |_| {
            let (pair, later) = rest.split_at(2 * self.dimensions);
            rest = later;
            [&pair[..self.dimensions], &pair[self.dimensions..][..self.dimensions]]
        })
    }

    #[inline(always)]
    pub(crate) fn block(&self, block: usize) -> &[Lanes] {
        &self.lanes[block * self.dimensions..][..self.dimensions]
    }
}

vectorised! {
    fn move_lanes<S>(simd, moved: &mut [Lanes], from: &[Lanes], marks: Option<&[Lanes]>, motions: &[Motion]) {
        let size = motions.len().max(1);
        for (block, (moved, from)) in moved.chunks_exact_mut(size).zip(from.chunks_exact(size)).enumerate() {
            for (axis, ((moved, from), motion)) in moved.iter_mut().zip(from).zip(motions).enumerate() {
                let mut coordinate = from.load(simd);
                if let Some(marks) = marks.filter(|_| motion.shift != 0.0) {
                    coordinate = marks[block * size + axis].load(simd).mul_add(motion.shift, coordinate);
                }
                coordinate.mul_add(motion.stretch, motion.offset).store_array(&mut moved.0);
            }
        }
    }
}
