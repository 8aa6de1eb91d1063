import Oigsat.Learner.Kinds
import Oigsat.Risk.Evidence
/-! Summaries of a training set, and what two training sets with one summary have in common. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) {view : View} {one two : Labelled}

structure Summary where
  seen : Labelled := []
  numbers : List Nat := []
deriving DecidableEq, Hashable

def Context.start : View → Summary
  | .space => { numbers := c.all }
  | .losses => { numbers := 0 :: c.all.map fun _ => 0 }
  | _ => {}

/-- The losses come after the size. -/
def Context.add (view : View) (pair : Nat × Nat) (before : Summary) : Summary :=
  match view with
  | .sequence => { seen := pair :: before.seen }
  | .multiset => { seen := List.merge [pair] before.seen fun p q => p.1 < q.1 ∨ p.1 = q.1 ∧ p.2 ≤ q.2 }
  | .space => { numbers := before.numbers.filter fun h => c.price (c.label h pair.1) pair.2 = 0 }
  | .losses => { numbers := List.zipWith (· + ·) (1 :: c.all.map fun h => c.price (c.label h pair.1) pair.2) before.numbers }

abbrev Context.summary (view : View) (seen : Labelled) : Summary := seen.foldr (c.add view) (c.start view)

theorem Context.sequence_eq (seen : Labelled) : (c.summary .sequence seen).seen = seen := by
  induction seen with
  | nil => rfl
  | cons pair seen ih => exact congrArg (pair :: ·) ih

theorem Context.multiset_eq (seen : Labelled) : (c.summary .multiset seen).seen.Perm seen := by
  induction seen with
  | nil => exact .refl _
  | cons pair seen ih => exact (List.merge_perm_append _).trans (ih.cons pair)

theorem Context.space_eq (seen : Labelled) : (c.summary .space seen).numbers = c.all.filter (c.loss seen · = 0) := by
  induction seen with
  | nil => exact (List.filter_eq_self.2 fun _ _ => rfl).symm
  | cons pair seen ih =>
    refine (congrArg (List.filter _) ih).trans ?_
    rw [List.filter_filter]
    exact List.filter_congr fun h _ => by simp only [Context.loss, sum_cons, Nat.add_eq_zero_iff, Bool.decide_and]; rfl

theorem Context.losses_eq (seen : Labelled) : (c.summary .losses seen).numbers = seen.length :: c.all.map (c.loss seen) := by
  induction seen with
  | nil => rfl
  | cons pair seen ih =>
    refine (congrArg (List.zipWith _ _) ih).trans ?_
    simp only [List.zipWith_cons_cons, List.zipWith_map, List.zipWith_self, List.length_cons, Nat.add_comm 1]
    exact congrArg _ (List.map_congr_left fun h _ => by simp only [Context.loss, sum_cons])

theorem Context.same_losses (exact : view ≠ .space) (same : c.summary view one = c.summary view two) :
    one.length = two.length ∧ ∀ h ∈ H.all, c.loss one h = c.loss two h := by
  cases view with
  | space => exact absurd rfl exact
  | sequence => rw [← c.sequence_eq one, same, c.sequence_eq]; simp
  | multiset =>
    have perm := (c.multiset_eq one).symm.trans (same ▸ c.multiset_eq two)
    exact ⟨perm.length_eq, fun _ _ => sum_perm _ perm⟩
  | losses =>
    have := c.losses_eq one
    rw [same, c.losses_eq] at this
    simpa using this.symm

theorem Context.same_fits (same : c.summary view one = c.summary view two) : ∀ h ∈ H.all, c.loss one h = 0 ↔ c.loss two h = 0 := fun h row => by
  by_cases space : view = .space
  · subst space
    have := c.space_eq one
    rw [same, c.space_eq] at this
    simpa [row] using congrArg (h ∈ ·) this.symm
  · rw [(c.same_losses space same).2 h row]

/-- A version space tells which hypotheses have the least loss, unless it is empty. -/
def Context.tellsBest (view : View) (seen : Labelled) : Bool := view ≠ .space ∨ ∃ h ∈ c.all, c.loss seen h = 0

theorem Context.same_best (tells : c.tellsBest view two) (same : c.summary view one = c.summary view two) : c.best one = c.best two := by
  simp only [Context.best, cheapest_eq, c.all_eq]
  refine List.filter_congr fun h row => Bool.eq_iff_iff.2 ?_
  simp only [List.all_eq_true, decide_eq_true_eq]
  rcases of_decide_eq_true tells with exact | ⟨g, own, fits⟩
  · exact forall₂_congr fun g own => by rw [(c.same_losses exact same).2 h row, (c.same_losses exact same).2 g own]
  · rw [c.all_eq] at own
    have := c.same_fits same g own; have := c.same_fits same h row
    constructor <;> intro lowest _ _ <;> have := lowest g own <;> omega

/-- Enough for a learner that never prefers a hypothesis to one of less training loss. -/
def Setting.forBest (s : Setting) : View := if s.agnostic then .losses else .space

variable {kind : Kind} {risk : Risk}

theorem Kind.Has.by_losses (has : kind.Has H s risk) (scores : kind.scores) (same : c.summary .losses one = c.summary .losses two) (x : Nat) :
    risk ⟨one, x, 0⟩ = risk ⟨two, x, 0⟩ := by
  obtain ⟨size, losses⟩ := c.same_losses (view := .losses) nofun same
  cases mustFit : kind.mustFit
  · obtain ⟨ψ, follows⟩ := has.weighs c scores mustFit x
    rw [follows _ fun _ => rfl, follows _ fun _ => rfl]
    exact congrFun (scoring_congr fun g a h b => by simp only [byScore, size, losses g a, losses h b]) x
  · obtain ⟨rank, R, _, follows⟩ := has.ranks c scores mustFit x
    rw [follows _ fun _ => rfl, follows _ fun _ => rfl]
    exact congrFun (scoring_congr fun g a h b => by simp only [byScore, losses g a, losses h b]) x

/-- Only the keys up to that of a supporter matter. -/
theorem Context.scoring_low {one two : Nat → Nat} {R h x y : Nat} (row : h ∈ H.all) (gives : H.label h x = y) (low : one h < R)
    (same : ∀ g ∈ H.all, one g < R ∨ two g < R → one g = two g) : c.scoring one x y = c.scoring two x y := by
  have lows {l : List Nat} (mem : h ∈ l) (rows : ∀ g ∈ l, g ∈ H.all) : least l one = least l two ∧ least l one < R := by
    obtain ⟨a, first, _⟩ := least_mem (List.ne_nil_of_mem mem) one
    obtain ⟨b, second, _⟩ := least_mem (List.ne_nil_of_mem mem) two
    have := least_le (f := one) mem; have := least_le (f := one) second; have := least_le (f := two) first
    have := same a (rows a first); have := same b (rows b second)
    omega
  have filters {l : List Nat} (mem : h ∈ l) (rows : ∀ g ∈ l, g ∈ H.all) (g) (own : g ∈ H.all) : one g ≤ least l one ↔ two g ≤ least l two := by
    have := lows mem rows; have := same g own
    omega
  have best : cheapest H.all one = cheapest H.all two := by
    simp only [cheapest, least, List.filter_map, List.map_map, Function.comp_def]
    exact congrArg _ (List.filter_congr fun g own => decide_eq_decide.2 (filters row (fun _ => id) g own))
  have rivals := filters (l := H.all.filter (H.label · x = y)) (List.mem_filter.2 ⟨row, decide_eq_true gives⟩) fun _ mem => (List.mem_filter.1 mem).1
  simp only [Context.scoring, c.all_eq, c.label_eq, best]
  rw [List.filter_congr (l := H.all) (p := fun g => H.label g x ≠ y ∧ one g ≤ least (H.all.filter (H.label · x = y)) one)
    fun g own => decide_eq_decide.2 (and_congr_right' (rivals g own))]

/-- To an order only the version space matters, if one of its members gives the truth. -/
theorem Kind.Has.by_space (has : kind.Has H s risk) (scores : kind.scores) (mustFit : kind.mustFit) (same : c.summary view one = c.summary view two)
    {h x y : Nat} (row : h ∈ H.all) (fits : c.loss two h = 0) (gives : H.label h x = y) : risk ⟨one, x, 0⟩ y = risk ⟨two, x, 0⟩ y := by
  obtain ⟨rank, R, small, follows⟩ := has.ranks c scores mustFit x
  rw [follows _ fun _ => rfl, follows _ fun _ => rfl, ← c.scoring_eq, ← c.scoring_eq]
  refine c.scoring_low (R := R) row gives (by simpa [(c.same_fits same h row).2 fits] using small h row) fun g own low => ?_
  have zero {a : Nat} (low : a * R + rank g < R) : a = 0 := by cases a; rfl; rw [Nat.succ_mul] at low; omega
  have := c.same_fits same g own
  have : c.loss one g = c.loss two g := by rcases low with low | low <;> have := zero low <;> dsimp only at this <;> omega
  rw [this]

end Oigsat
