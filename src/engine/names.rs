use std::fmt;

/// A way to search. They all give the same costs; by default each case gets the fastest that can run it.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Engine {
    /// Searches between the few cells at which the state matters.
    Waypoint,
    /// Moves whole blocks of cells at once, with the processor's best vector instructions.
    Word,
    /// `Word`, with only the instructions that every processor of its family has.
    Portable,
    /// Keeps every cell in every state in an array. Where that does not fit, `Sparse` runs in its place.
    Dense,
    /// Hashes the states that it meets, and can run any rules.
    Sparse,
    /// Dijkstra's search, clause by clause and with no shortcut. It is slow, and serves to check the others.
    Plain,
    /// Jump point search, between two cells of a grid whose steps cost the same everywhere.
    Jump,
}

impl Engine {
    /// Every engine.
    pub const ALL: &[Self] = &[
        Self::Waypoint,
        Self::Word,
        Self::Portable,
        Self::Dense,
        Self::Sparse,
        Self::Plain,
        Self::Jump,
    ];

    /// As `--engine` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Waypoint => "waypoint",
            Self::Word => "word",
            Self::Portable => "portable",
            Self::Dense => "dense",
            Self::Sparse => "sparse",
            Self::Plain => "plain",
            Self::Jump => "jump",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// The loop that searches a case. An engine may have more than one.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Method {
    /// The rules ask for no search of their own.
    None,
    Waypoints,
    JumpPoints,
    Vectors,
    VectorsFromBothEnds,
    Flat,
    Tiny,
    Levels {
        is_compiled: bool,
    },
    Buckets {
        is_compiled: bool,
    },
    AStar {
        is_compiled: bool,
    },
    DijkstraHashed,
}

impl Method {
    /// Every loop that runs without a compiler.
    #[cfg(test)]
    pub const ALL: &[Self] = &[
        Self::Waypoints,
        Self::JumpPoints,
        Self::Vectors,
        Self::VectorsFromBothEnds,
        Self::Flat,
        Self::Tiny,
        Self::Levels { is_compiled: false },
        Self::Buckets { is_compiled: false },
        Self::AStar { is_compiled: false },
        Self::DijkstraHashed,
    ];

    /// As `--stats` and `explain` print it.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "no search",
            Self::Waypoints => "search over waypoints",
            Self::JumpPoints => "jump point search",
            Self::Vectors => "vector BFS",
            Self::VectorsFromBothEnds => "vector BFS from both ends",
            Self::Flat => "flat BFS",
            Self::Tiny => "BFS in one integer",
            Self::Levels { is_compiled: false } => "BFS over lowered moves",
            Self::Levels { is_compiled: true } => "BFS over compiled moves",
            Self::Buckets { is_compiled: false } => "Dijkstra over lowered moves",
            Self::Buckets { is_compiled: true } => "Dijkstra over compiled moves",
            Self::AStar { is_compiled: false } => "A* over lowered moves",
            Self::AStar { is_compiled: true } => "A* over compiled moves",
            Self::DijkstraHashed => "Dijkstra, clause by clause",
        }
    }
}
