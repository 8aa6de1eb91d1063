import Oigsat.Spec
/-! The evidence about one sample, and about all samples of a size; `docs/certificates.md` has the format. -/
namespace Oigsat

/-- Shares out of `unit`, in base 36. -/
structure Digits where
  unit : Nat
  text : ByteArray

inductive Orientation
  | heads (heads : Array Nat)
  | order (vertices : Array Nat)
  | shares (unit : Nat) (shares : Array Nat)
  | packed (digits : Digits)
  | predictions (labels : Array Nat)
  | distributions (unit : Nat) (shares : Array Nat)

inductive Witness
  | none
  | denseSet (vertices : Array Nat)
  | core (vertices : Array Nat)
  | prior (weights : Array Nat)
  | refutation

inductive Leaf
  /-- Only if it `mayCompress`, as in version 2, can it be for the class of the compression bound. -/
  | learner (orientation : Orientation) (mayCompress : Bool)
  /-- If `sorted`, each orientation is for a whole sample in increasing order. -/
  | fillers (orientations : List Orientation) (sorted : Bool)
  | noSample | largestLoss | labelCount | covering
  | symmetry (index : Nat)
  | prefixBound (orientation : Orientation)
  | layers (sparse : Bool) (digits : Digits)
  | peeling (sparse : Bool)
  | vc (dimension : Nat) | halves (dimension : Nat) | ds (dimension : Nat)

inductive Branches
  | leaf (leaf : Leaf)
  | branch (point : Nat) (taken dropped : Branches)

inductive TreeKind | repeats | distinct | upTo deriving DecidableEq

structure Tree where
  setting : Setting
  kind : TreeKind
  n : Nat
  α : Rat
  twins : Bool
  symmetries : List (Array Nat)
  branches : Branches

inductive Upper
  | learner (orientation : Orientation)
  | tree (index : Nat)
  | everySample (entries : List (List Nat × Orientation))

/-- A witness, on one of the question's samples. -/
structure Lower where
  sample : List Nat
  witness : Witness

end Oigsat
