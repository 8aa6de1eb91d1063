import Oigsat.Spec
/-!
# What a verdict on a kind of learner means

One learner must serve all samples of a size. Hypotheses go by their rows' numbers. `p.1` and `p.2` are the parts
of a pair, and `(f ·)` is the function `f`. Every `/` divides fractions, and 0/0 is 0. The mark of an undefined
cell is no label, so it costs 1 whatever the truth is.
-/
namespace Oigsat

/-- Points with their labels. -/
abbrev Labelled := List (Nat × Nat)

/-- A training set, a test point, and the position in the sample from which that was taken. -/
structure Decision where
  seen : Labelled
  x : Nat
  position : Nat
deriving DecidableEq, Hashable

/-- The labelled sample, if the truth is `y`. -/
def Decision.sample (d : Decision) (y : Nat) : Labelled := d.seen.insertIdx d.position (d.x, y)

/-- A learner, by what it expects to pay at each decision if the truth is `y`. -/
abbrev Risk := Decision → (y : Nat) → Rat

variable (H : Class) (s : Setting)

def Class.all : List Nat := List.range H.rows.length

def totalLoss (sample : Labelled) (h : Nat) : Rat := ∑ pair ∈ sample, cost s (H.label h pair.1) pair.2

/-- The hypotheses that score as low as every other. -/
def lowest (asLow : Nat → Nat → Bool) : List Nat := H.all.filter fun h => H.all.all (asLow h)

def byScore (score : Nat → Rat) (g h : Nat) : Bool := score g ≤ score h

/-- Lists of hypotheses or of labels, each with its number of tickets. -/
abbrev Lottery := List (List Nat × Nat)

/-- A `full` list has as many as it can hold. -/
abbrev IsLottery (among : List Nat) (full : Bool) (lottery : Lottery) : Prop :=
  0 < (∑ entry ∈ lottery, entry.2) ∧ (s.style = .randomized ∨ lottery.length = 1) ∧ ∀ entry ∈ lottery,
    (∀ h ∈ entry.1, h ∈ among) ∧ entry.1 ≠ [] ∧ entry.1.length ≤ s.listSize ∧
      (full → entry.1.Nodup ∧ entry.1.length = min s.listSize among.length)

/-- The learner draws a list, and pays for the best of the labels that its members say. -/
def drawing (lottery : Lottery) (says : Nat → Nat) (y : Nat) : Rat :=
  (∑ entry ∈ lottery, entry.2 * (entry.1.map fun h => cost s (says h) y).min?.getD 0) / (∑ entry ∈ lottery, entry.2 : Nat)

/-- A label makes the list if fewer other labels than the list holds do as well as it. -/
abbrev MakesList (y : Nat) (asWell : Nat → Bool) : Prop := (labels H s).countP (fun z => z ≠ y ∧ asWell z) < s.listSize

/-- A label scores as the lowest hypothesis that gives it. Under a loss, the worst of the lowest is paid for. -/
def scoring (asLow : Nat → Nat → Bool) (x y : Nat) : Rat :=
  if s.loss.isSome then ((lowest H asLow).map fun h => cost s (H.label h x) y).max?.getD 0
  else if ∃ h ∈ H.all, H.label h x = y ∧ MakesList H s y fun z => H.all.any fun g => H.label g x = z ∧ asLow g h then 0 else 1

inductive Kind | optimal | proper | erm | worstErm | global | «local» | acyclic | weightedGlobal | weightedLocal
deriving DecidableEq

def Kind.Has (risk : Risk) (kind : Kind) : Prop :=
  let L := totalLoss H s
  let picks (among : Labelled → List Nat) (full : Bool) := ∀ seen, ∃ lottery, IsLottery s (among seen) full lottery ∧
    ∀ x position, risk ⟨seen, x, position⟩ = drawing s lottery (H.label · x)
  let ranks (rank : Nat → Nat → Nat) := ∀ d,
    risk d = scoring H s (fun g h => L d.seen g < L d.seen h ∨ L d.seen g = L d.seen h ∧ rank d.x g ≤ rank d.x h) d.x
  let weighs (ψ : Nat → Nat → Rat) := ∀ d, risk d = scoring H s (byScore fun h => L d.seen h / d.seen.length + ψ d.x h) d.x
  match kind with
  -- Any labels, at each decision.
  | .optimal => ∀ d, ∃ lottery, IsLottery s (labels H s) false lottery ∧ risk d = drawing s lottery id
  -- One ranking of the labelled samples.
  | .acyclic => ∃ rank : Labelled → Nat, ∀ d y,
    risk d y = if MakesList H s y fun z => rank (d.sample z) ≤ rank (d.sample y) then 0 else 1
  -- Any hypotheses, or some of least training loss, chosen before the test point is known.
  | .proper => picks (fun _ => H.all) false
  | .erm => picks (fun seen => lowest H (byScore (L seen))) false
  | .worstErm => picks (fun seen => lowest H (byScore (L seen))) true
  -- The least training loss, and then the lowest rank: in one ranking, or in one for each test point.
  | .global => ∃ rank, ranks fun _ => rank
  | .local => ∃ rank, ranks rank
  -- The least mean training loss plus ψ: with one ψ, or one for each test point.
  | .weightedGlobal => ∃ ψ, weighs fun _ => ψ
  | .weightedLocal => ∃ ψ, weighs ψ

/-- The leave-one-out error. -/
def mistakes (risk : Risk) (sample : Labelled) : Rat :=
  ∑ i ∈ List.range sample.length, let (x, y) := sample.getD i (0, 0); risk ⟨sample.eraseIdx i, x, i⟩ y

/-- In the agnostic setting a learner is forgiven what the best hypothesis pays. -/
def forgiven (sample : Labelled) : Rat := if s.agnostic then (H.all.map (totalLoss H s sample)).min?.getD 0 else 0

/-- The learner must keep `α` at size `n`, and also each `given` pair of a size and a bound.
If none keeps those pairs, the least `α` is infinite. -/
structure Demand where
  kind : Kind
  repeats : Bool
  n : Nat
  given : List (Nat × Rat)

/-- These two orient each sample's graph. To the others a training set is a multiset. -/
def Kind.orients (kind : Kind) : Bool := kind = .optimal ∨ kind = .acyclic

/-- Points increase. So do the labels on the copies of a point, where a training set is a multiset. -/
abbrev Demand.InOrder (demand : Demand) (p q : Nat × Nat) : Prop :=
  p.1 < q.1 ∨ demand.repeats ∧ p.1 = q.1 ∧ (demand.kind.orients ∨ p.2 ≤ q.2)

/-- `n` points with any labels if agnostic, and otherwise with those of a hypothesis. -/
def IsCase (demand : Demand) (n : Nat) (sample : Labelled) : Prop :=
  sample.length = n ∧ (∀ p ∈ sample, p.1 < H.points.length ∧ p.2 ∈ labels H s) ∧ sample.Pairwise demand.InOrder ∧
    (s.agnostic ∨ ∃ h ∈ H.all, ∀ p ∈ sample, H.label h p.1 = p.2)

def Demand.KeptBy (demand : Demand) (risk : Risk) (n : Nat) (α : Rat) : Prop :=
  ∀ sample, IsCase H s demand n sample → mistakes risk sample ≤ α + forgiven H s sample

/-- Some learner of the kind meets it; for `worstErm`, every one does. -/
def Demand.Met (demand : Demand) (α : Rat) : Prop :=
  0 ≤ α ∧ if demand.kind = .worstErm then ∀ risk, demand.kind.Has H s risk → demand.KeptBy H s risk demand.n α
    else ∃ risk, demand.kind.Has H s risk ∧ demand.KeptBy H s risk demand.n α ∧
      ∀ pair ∈ demand.given, demand.KeptBy H s risk pair.1 pair.2

end Oigsat
