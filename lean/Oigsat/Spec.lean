/-!
# What a verdict means

Points and labels go by their numbers, from 0. A *sample* is a list of points, which may repeat, and a
*labelling* has a label for each of its positions. `Rat` is the rational numbers; real chances gain nothing.

`l.getD i d` is entry `i` of the list `l`, or `d` if there is none; `l.eraseIdx i` drops that entry, and
`l.set i y` replaces it. `List.range n` is 0, …, n − 1, and `Nodup` says that nothing repeats. An `Option` is
`none` or `some` value. What a `variable` line names is an argument of each later definition that uses it.
-/
namespace Oigsat

/-- This and the next line only define the notation `∑ x ∈ list, term`. -/
@[inline] def sumOver {Item Number : Type} [Add Number] [Zero Number] (items : List Item)
    (term : Item → Number) : Number :=
  items.foldl (fun total item => total + term item) 0
macro "∑ " x:ident " ∈ " items:term ", " term:term:67 : term => `(sumOver $items fun $x => $term)

/-- Each row is a hypothesis, with its label at every point. -/
structure Class where
  points : List String
  labels : List String
  rows : List (List Nat)

def Class.label (H : Class) (h x : Nat) : Nat := (H.rows.getD h []).getD x 0

/-- A verdict calls these integer, fractional and acyclic. -/
inductive Style | deterministic | randomized | ordered deriving DecidableEq

structure Setting where
  agnostic : Bool
  style : Style
  /-- How many labels a learner may name at once. -/
  listSize : Nat := 1
  /-- In a partial class, the mark that stands where a hypothesis has no label. -/
  undefined : Option Nat := none
  /-- A row for each prediction and a column for each truth. Without it, a mistake costs 1. -/
  loss : Option (List (List Rat)) := none
deriving DecidableEq

variable (H : Class) (s : Setting) (sample : List Nat)

def labels : List Nat := (List.range H.labels.length).filter fun y => some y ≠ s.undefined

/-- What each hypothesis says on the sample. -/
def fits : List (List Nat) := H.rows.map fun row => sample.map fun x => row.getD x 0

/-- The labellings that may be the truth: all if agnostic, and otherwise those of a hypothesis. -/
abbrev Possible (truth : List Nat) : Prop :=
  truth.length = sample.length ∧ (∀ y ∈ truth, y ∈ labels H s) ∧ (s.agnostic ∨ truth ∈ fits H sample)

def cost (prediction truth : Nat) : Rat :=
  match s.loss with
  | none => if prediction = truth then 0 else 1
  | some table => (table.getD prediction []).getD truth 0

/-- In the agnostic setting a learner is forgiven what the best hypothesis pays. -/
def credit (truth : List Nat) : Rat :=
  let pays (said : List Nat) := ∑ pair ∈ said.zip truth, cost s pair.1 pair.2
  if s.agnostic then ((fits H sample).map pays).min?.getD 0 else 0

/-- A learner knows the sample, which position is hidden, and the labels that it sees at the others.
It names each label with some chance. -/
abbrev Learner := (hidden : Nat) → (seen : List Nat) → (label : Nat) → Rat

/-- These are the chances of a random list of at most `listSize` labels. Under a loss it must name one. -/
def IsGuess (chance : Nat → Rat) : Prop :=
  (∀ y, 0 ≤ chance y ∧ chance y ≤ 1) ∧ (∑ y ∈ labels H s, chance y) ≤ s.listSize ∧
    (s.loss.isSome → (∑ y ∈ labels H s, chance y) = 1)

/-- How many possible labellings agree with `v` outside position `i`, and rank no later than `v`. -/
def place (rank : List Nat → Nat) (v : List Nat) (i : Nat) : Nat :=
  (labels H s).countP fun y => Possible H s sample (v.set i y) ∧ rank (v.set i y) ≤ rank v

/-- An ordered learner has one ranking of the labellings, and names the labels of the first
`listSize` that agree with what it sees. It names none of those that tie across that cut. -/
def HasStyle (learner : Learner) : Prop :=
  match s.style with
  | .randomized => True
  | .deterministic => ∀ i seen y, learner i seen y = 0 ∨ learner i seen y = 1
  | .ordered => ∃ rank, ∀ v, Possible H s sample v → ∀ i < sample.length,
      learner i (v.eraseIdx i) (v.getD i 0) = if place H s sample rank v i ≤ s.listSize then 1 else 0

/-- The chance of not naming the true label; under a loss, the expected loss. -/
def risk (chance : Nat → Rat) (truth : Nat) : Rat :=
  if s.loss.isSome then ∑ y ∈ labels H s, chance y * cost s y truth else 1 - chance truth

/-- The leave-one-out error: each position is hidden in turn. -/
def error (learner : Learner) (truth : List Nat) : Rat :=
  ∑ i ∈ List.range truth.length, risk H s (learner i (truth.eraseIdx i)) (truth.getD i 0)

/-- One learner keeps its error within `α` plus the credit, whatever the truth is. -/
def Keeps (α : Rat) : Prop :=
  ∃ learner : Learner, (∀ i seen, IsGuess H s (learner i seen)) ∧ HasStyle H s sample learner ∧
    ∀ truth, Possible H s sample truth → error H s learner truth ≤ α + credit H s sample truth

/-- A required or forbidden prediction: with that position of the truth hidden, its label is named always, or never. -/
structure Wish where
  hidden : Nat
  truth : List Nat
  required : Bool

/-- As `Keeps`, by a learner that also grants the wishes. -/
def Grants (wishes : List Wish) (α : Rat) : Prop :=
  ∃ learner : Learner, (∀ i seen, IsGuess H s (learner i seen)) ∧ HasStyle H s sample learner ∧
    (∀ truth, Possible H s sample truth → error H s learner truth ≤ α + credit H s sample truth) ∧
    ∀ w ∈ wishes, learner w.hidden (w.truth.eraseIdx w.hidden) (w.truth.getD w.hidden 0) = if w.required then 1 else 0

/-- One sample; or all of size `n`, or up to `n`, or of any size, perhaps only those without repeats. -/
inductive Samples | one (sample : List Nat) | all (n : Nat) (upTo distinct : Bool) | anySize (distinct : Bool)

def Samples.Has : Samples → List Nat → Prop
  | .one only, sample => sample = only
  | .all n upTo distinct, sample => (∀ x ∈ sample, x < H.points.length) ∧
      (if upTo then sample.length ≤ n else sample.length = n) ∧ (distinct → sample.Nodup)
  | .anySize distinct, sample => (∀ x ∈ sample, x < H.points.length) ∧ (distinct → sample.Nodup)

/-- The least `α` that suffices for all samples of size `n` is the Hall complexity. -/
def Suffices (samples : Samples) (α : Rat) : Prop :=
  0 ≤ α ∧ ∀ sample, samples.Has H sample → Keeps H s sample α

inductive Relation | atMost | moreThan | atLeast | exactly

/-- How the least `α` that is `enough` compares with a number. -/
def Relation.Holds (enough : Rat → Prop) (number : Rat) : Relation → Prop
  | .atMost => enough number
  | .moreThan => ¬ enough number
  | .atLeast => ∀ α, enough α → number ≤ α
  | .exactly => enough number ∧ ∀ α, enough α → number ≤ α

end Oigsat
