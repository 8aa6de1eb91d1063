import Oigsat.Search.Leaves
/-! Upper bounds on all samples of a size. -/
namespace Oigsat
variable {H : Class} {s : Setting}

/-- A search all of whose selections are good. -/
abbrev Finished (H : Class) (s : Setting) := { t : Search H s // ∀ M, t.Fits M → t.Good M }

def Search.finish (t : Search H s) (orders : List (Array Nat)) (branches : Branches) : Attempt (Finished H s) := do
  let firsts := if orders.isEmpty then {} else firstPoints t.patterns
  let symmetries ← orders.toArray.mapM (Symmetry.of t firsts)
  let ⟨closes⟩ ← (t.root.spawn symmetries ((2 ^ 31 - Node.spare branches (2 ^ 31)) / 64 + 16) branches).get
  return ⟨t, closes.good⟩

def Tree.check (tree : Tree) (table : Table H) : Attempt (Finished H tree.setting) := do
  let c ← Context.of table tree.setting
  limit (tree.n ≤ 30000000 && !(tree.setting.agnostic && 1 < (labels H tree.setting).length && 64 < tree.n))
    "a tree is too large: an agnostic one beyond n = 64"
  (← Search.of c tree.kind tree.n tree.α tree.twins).finish tree.symmetries tree.branches

def Finished.serve (finished : Finished H s) (α : Rat) (samples : Samples) : Checked (Suffices H s samples α) := do
  let (⟨t, good⟩, other) := (finished, "the tree is about other samples")
  let ⟨low⟩ ← require (t.α ≤ α) "the tree needs more than alpha"
  have nonneg := Rat.le_trans t.allows.1 low
  show Checked (Suffices H s samples α) from match samples with
  | .one _ => invalid other
  | .all n upTo distinct => do
    let ⟨serves⟩ ← require (t.serves n upTo distinct) other
    return ⟨nonneg, fun sample has => ((Search.suffices_of_good good serves).2 sample has).mono low⟩
  | .anySize distinct => do
    let ⟨kind, wide⟩ := (← require (t.kind = .upTo ∧ t.points.length ≤ t.n) other).down
    return ⟨nonneg, fun sample has => ((Search.suffices_of_good good (n := sample.length) (upTo := true) (distinct := distinct)
      (by simp only [Search.serves, kind, decide_eq_true_eq]; omega)).2 sample ⟨has.1, by simp, has.2⟩).mono low⟩

def Context.checkEverySample (c : Context H s) (n : Nat) (upTo distinct : Bool) (α : Rat)
    (entries : List (List Nat × Orientation)) : Checked (Suffices H s (.all n upTo distinct) α) := do
  let t ← Search.of c (if distinct then .distinct else .repeats) n α false
  (← t.finish [] (← t.listing entries)).serve α (.all n upTo distinct)

end Oigsat
