//! The least known cost of each node: in an array for the dense engine, and hashed for the sparse one.

use bytemuck::Pod;
use rustc_hash::FxHashMap;

use super::{Node, Reached};
use crate::error::Fault;
use crate::moves::StateId;
use crate::search::Method;
use crate::search::buffer::Buffer;
use crate::search::layout::CellIndex;

pub trait Labels {
    const METHOD: Method;
    /// The greatest cost that it can hold.
    const CEILING: u64;
    /// More than `CEILING` for a node that has not been reached.
    fn cost(&self, node: Node) -> u64;
    /// Stores the cost if it is less than the one known, and says whether it was.
    fn improve(&mut self, node: Node, cost: u64) -> bool;
    fn keeps_parents(&self) -> bool;
    fn set_parent(&mut self, node: Node, parent: Node);
    /// A start is its own parent.
    fn parent(&self, node: Node) -> Node;
    /// Is told of every node that was set, at least once.
    fn note(&mut self, _: &[Reached]) {}
    /// Is told that any node may have been set.
    fn note_all(&mut self) {}
    fn bytes(&self, states: usize) -> usize;
}

/// A cost, stored as its complement so that fresh memory means "not reached".
pub trait Stored: Pod {
    const CEILING: u64;
    fn store(cost: u64) -> Self;
    fn load(self) -> u64;
}

impl Stored for u32 {
    const CEILING: u64 = u32::MAX as u64 - 1;

    #[inline]
    fn store(cost: u64) -> Self {
        !(cost as Self)
    }

    #[inline]
    fn load(self) -> u64 {
        (!self).into()
    }
}

impl Stored for u64 {
    const CEILING: u64 = u64::MAX - 1;

    #[inline]
    fn store(cost: u64) -> Self {
        !cost
    }

    #[inline]
    fn load(self) -> u64 {
        !self
    }
}

/// What the dense engine keeps between cases.
#[derive(Default)]
pub struct Arrays {
    costs: Buffer,
    parents: Buffer,
    dirt: Dirt,
}

/// What the last search wrote, so that a short search on a large board is cheap to undo.
#[derive(Default)]
struct Dirt {
    /// In units of four bytes. Abandoned once it is longer than `most`.
    spots: Vec<usize>,
    most: usize,
    extent: usize,
}

pub struct Dense<'b, T> {
    costs: &'b mut [T],
    /// Empty unless a route is wanted.
    parents: &'b mut [u32],
    cells: usize,
    dirt: &'b mut Dirt,
}

impl Arrays {
    pub fn labels<T: Stored>(
        &mut self,
        cells: usize,
        states: usize,
        with_parents: bool,
    ) -> Result<Dense<'_, T>, Fault> {
        let Self {
            costs,
            parents,
            dirt,
        } = self;
        let nodes = cells * states;
        if dirt.spots.len() > dirt.most && dirt.extent > 16 << 20 {
            *costs = Buffer::default();
        }
        if !costs.reserve::<T>(nodes)? {
            let used = costs.items::<u32>(dirt.extent);
            if dirt.spots.len() > dirt.most {
                used.fill(0)
            } else {
                dirt.spots.iter().for_each(|&spot| used[spot] = 0)
            }
        }
        dirt.spots.clear();
        (dirt.most, dirt.extent) = ((nodes / 64).min(1 << 20), nodes * size_of::<T>() / 4);
        let parent_count = if with_parents { nodes } else { 0 };
        parents.reserve::<u32>(parent_count)?;
        Ok(Dense {
            costs: costs.items(nodes),
            parents: parents.items(parent_count),
            cells,
            dirt,
        })
    }
}

impl<T> Dense<'_, T> {
    #[inline]
    fn index(&self, node: Node) -> usize {
        node.state.index() * self.cells + node.cell.index()
    }
}

impl<T: Stored> Labels for Dense<'_, T> {
    const METHOD: Method = Method::DijkstraInArray;
    const CEILING: u64 = T::CEILING;

    #[inline]
    fn cost(&self, node: Node) -> u64 {
        self.costs[self.index(node)].load()
    }

    #[inline]
    fn improve(&mut self, node: Node, cost: u64) -> bool {
        let stored = &mut self.costs[self.index(node)];
        let known = stored.load();
        *stored = T::store(std::hint::select_unpredictable(cost < known, cost, known));
        cost < known
    }

    fn keeps_parents(&self) -> bool {
        !self.parents.is_empty()
    }

    fn set_parent(&mut self, node: Node, parent: Node) {
        self.parents[self.index(node)] = self.index(parent) as u32;
    }

    fn note_all(&mut self) {
        self.dirt.spots.resize(self.dirt.most + 1, 0);
    }

    fn parent(&self, node: Node) -> Node {
        let parent = self.parents[self.index(node)] as usize;
        Node {
            state: StateId::new(parent / self.cells),
            cell: CellIndex::new(parent % self.cells),
        }
    }

    #[inline]
    fn note(&mut self, nodes: &[Reached]) {
        if self.dirt.spots.len() <= self.dirt.most {
            let units = size_of::<T>() / 4;
            for reached in nodes {
                let first = self.index(reached.node) * units;
                self.dirt.spots.extend(first..first + units);
            }
        }
    }

    fn bytes(&self, states: usize) -> usize {
        (states * self.cells).min(self.costs.len())
            * (size_of::<T>() + if self.parents.is_empty() { 0 } else { 4 })
    }
}

pub struct Sparse {
    costs: FxHashMap<Node, u64>,
    parents: Option<FxHashMap<Node, Node>>,
}

impl Sparse {
    pub fn new(with_parents: bool) -> Self {
        Self {
            costs: FxHashMap::default(),
            parents: with_parents.then(FxHashMap::default),
        }
    }
}

impl Labels for Sparse {
    const METHOD: Method = Method::DijkstraHashed;
    const CEILING: u64 = u64::MAX - 1;

    #[inline]
    fn cost(&self, node: Node) -> u64 {
        self.costs.get(&node).copied().unwrap_or(u64::MAX)
    }

    #[inline]
    fn improve(&mut self, node: Node, cost: u64) -> bool {
        cost != u64::MAX && {
            let known = self.costs.entry(node).or_insert(u64::MAX);
            cost < std::mem::replace(known, cost.min(*known))
        }
    }

    fn keeps_parents(&self) -> bool {
        self.parents.is_some()
    }

    fn set_parent(&mut self, node: Node, parent: Node) {
        self.parents
            .as_mut()
            .map(|parents| parents.insert(node, parent));
    }

    fn parent(&self, node: Node) -> Node {
        self.parents.as_ref().map_or(node, |parents| parents[&node])
    }

    fn bytes(&self, _: usize) -> usize {
        // A map that is nearly full is about to be copied into one of twice the size.
        let copies = if self.costs.len() + self.costs.len() / 8 > self.costs.capacity() {
            3
        } else {
            1
        };
        copies * self.costs.capacity() * 20 * (1 + usize::from(self.keeps_parents()))
    }
}
