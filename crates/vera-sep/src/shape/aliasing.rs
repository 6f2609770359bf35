//! Equalities, disequalities and allocation among pointers: a union–find that can be undone.

use smallvec::SmallVec;

/// A pointer. Node 0 is `nil`.
pub(crate) type Node = u32;
pub(crate) const NIL: Node = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Fact {
    Equal(Node, Node),
    Unequal(Node, Node),
    /// Owns a cell, which nothing else may own.
    Allocated(Node),
}

impl Fact {
    pub(crate) fn map(self, image: impl Fn(Node) -> Node) -> Fact {
        match self {
            Fact::Equal(a, b) => Fact::Equal(image(a), image(b)),
            Fact::Unequal(a, b) => Fact::Unequal(image(a), image(b)),
            Fact::Allocated(a) => Fact::Allocated(image(a)),
        }
    }
}

const NOT_NIL: u8 = 1;
const ALLOCATED: u8 = 2;
/// Is the address of no cell of this heap.
const ABSENT: u8 = 4;

#[derive(Clone, Default)]
struct Class {
    parent: Node,
    flags: u8,
    /// Not `nil`, for which there is a flag.
    unequal: SmallVec<[Node; 4]>,
}

#[derive(Clone)]
pub(crate) struct Aliasing {
    classes: Vec<Class>,
    /// A root before it changed: its flags and its number of disequalities.
    trail: Vec<(Node, u8, u32)>,
}

impl Aliasing {
    /// With `nil` and so many other nodes.
    pub(crate) fn new(nodes: usize) -> Aliasing {
        let class = |parent| Class { parent, ..Class::default() };
        let mut classes: Vec<_> = (0..=nodes as Node).map(class).collect();
        classes[0].flags = ABSENT;
        Aliasing { classes, trail: Vec::new() }
    }

    pub(crate) fn add_node(&mut self) -> Node {
        let parent = self.classes.len() as Node;
        self.classes.push(Class { parent, ..Class::default() });
        parent
    }

    /// The least node that is known to equal this one.
    pub(crate) fn find(&self, mut node: Node) -> Node {
        while self.class(node).parent != node {
            node = self.class(node).parent;
        }
        node
    }

    pub(crate) fn is_allocated(&self, node: Node) -> bool {
        self.class(self.find(node)).flags & ALLOCATED != 0
    }

    /// `Ok` with its truth if that is known, and otherwise the same fact about representatives.
    pub(crate) fn judge(&self, fact: Fact) -> Result<bool, Fact> {
        match fact.map(|node| self.find(node)) {
            Fact::Equal(a, b) if a == b => Ok(true),
            Fact::Unequal(a, b) if a == b => Ok(false),
            Fact::Equal(a, b) if self.differ(a.min(b), a.max(b)) => Ok(false),
            Fact::Unequal(a, b) if self.differ(a.min(b), a.max(b)) => Ok(true),
            Fact::Equal(a, b) => Err(Fact::Equal(a.min(b), a.max(b))),
            Fact::Unequal(a, b) => Err(Fact::Unequal(a.min(b), a.max(b))),
            Fact::Allocated(a) if self.class(a).flags & (ALLOCATED | ABSENT) != 0 => Ok(false),
            open @ Fact::Allocated(_) => Err(open),
        }
    }

    /// Whether the fact is consistent with the others.
    pub(crate) fn assume(&mut self, fact: Fact) -> bool {
        match self.judge(fact) {
            Ok(truth) => return truth,
            Err(Fact::Allocated(node)) => self.change(node).flags |= ALLOCATED | NOT_NIL,
            Err(Fact::Unequal(NIL, node)) => self.change(node).flags |= NOT_NIL,
            Err(Fact::Unequal(a, b)) => {
                self.change(a).unequal.push(b);
                self.change(b).unequal.push(a);
            }
            Err(Fact::Equal(root, other)) => {
                let merged = self.change(other);
                merged.parent = root;
                let (flags, unequal) = (merged.flags, merged.unequal.clone());
                let root = self.change(root);
                root.flags |= flags;
                root.unequal.extend(unequal);
            }
        }
        true
    }

    /// Whether the node can be the address of no cell.
    pub(crate) fn assume_absent(&mut self, node: Node) -> bool {
        self.change(self.find(node)).flags |= ABSENT;
        !self.is_allocated(node)
    }

    pub(crate) fn mark(&self) -> usize {
        self.trail.len()
    }

    pub(crate) fn undo(&mut self, mark: usize) {
        for (node, flags, unequal) in self.trail.drain(mark..).rev() {
            let class = &mut self.classes[node as usize];
            (class.parent, class.flags) = (node, flags);
            class.unequal.truncate(unequal as usize);
        }
    }

    /// What is known of `nil` and the next `count` nodes, in a canonical form.
    pub(crate) fn project(&self, count: usize) -> Vec<Fact> {
        let mut facts = Vec::with_capacity(count);
        for node in 1..=count as Node {
            let (root, class) = (self.find(node), self.class(node));
            if root != node {
                facts.push(Fact::Equal(root, node));
                continue;
            }
            let is_allocated = class.flags & ALLOCATED != 0;
            if is_allocated {
                facts.push(Fact::Allocated(node));
            } else if self.differ(NIL, node) {
                facts.push(Fact::Unequal(NIL, node));
            }
            let start = facts.len();
            let others = class.unequal.iter().map(|&other| self.find(other));
            let is_news = |&other: &Node| {
                NIL < other && other < node && !(is_allocated && self.is_allocated(other))
            };
            facts.extend(others.filter(is_news).map(|other| Fact::Unequal(other, node)));
            facts[start..].sort_unstable();
        }
        facts.dedup();
        facts
    }

    /// For two representatives, the lesser first.
    fn differ(&self, a: Node, b: Node) -> bool {
        let (first, second) = (self.class(a).flags, self.class(b).flags);
        let taken = ALLOCATED | ABSENT;
        a == NIL && second & NOT_NIL != 0
            || (first | second) & ALLOCATED != 0 && first & taken != 0 && second & taken != 0
            || self.class(b).unequal.iter().any(|&other| self.find(other) == a)
    }

    fn class(&self, node: Node) -> &Class {
        &self.classes[node as usize]
    }

    fn change(&mut self, root: Node) -> &mut Class {
        let class = &mut self.classes[root as usize];
        self.trail.push((root, class.flags, class.unequal.len() as u32));
        class
    }
}
