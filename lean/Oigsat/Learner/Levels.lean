import Oigsat.Basic.Group
/-! Slots that no order, or no `ψ`, gets all right. -/
namespace Oigsat

/-- The contenders at a slot that give its label, and those that do not, with their training mistakes. -/
structure Contest where
  supporters : List (Nat × Nat)
  opponents : List (Nat × Nat)

def Contest.Won (contest : Contest) (ψ : Nat → Rat) : Prop :=
  ∀ h ∈ contest.opponents, ∃ g ∈ contest.supporters, ψ g.1 + g.2 < ψ h.1 + h.2

def opposed (contests : List Contest) : List Nat := distinct (contests.flatMap (·.opponents.map (·.1)))

def closed (contests : List Contest) : List Contest :=
  let opposed := opposed contests
  contests.filter (·.supporters.all (·.1 ∈ opposed))

/-- The opponents of the largest set of the contests in which each supporter is an opponent. -/
def stuck (contests : List Contest) : List Nat :=
  if (closed contests).length < contests.length then stuck (closed contests) else opposed contests
termination_by contests.length

/-- The first of them would lose to no supporter. -/
theorem stuck_sound {contests : List Contest} {slack : Nat → Rat} {bound : Rat}
    (beaten : ∀ contest ∈ contests, ∀ h ∈ contest.opponents, slack h.1 < bound → ∃ g ∈ contest.supporters, slack g.1 < slack h.1) :
    ∀ h ∈ stuck contests, bound ≤ slack h := by
  rw [stuck]
  split
  next fewer => exact stuck_sound fun contest mem => beaten contest (List.mem_filter.1 mem).1
  next all =>
    have closed := List.length_filter_eq_length_iff.1 (Nat.le_antisymm (List.length_filter_le ..) (Nat.le_of_not_lt all))
    intro h mem
    obtain ⟨first, opposes, least⟩ := exists_least slack (List.ne_nil_of_mem mem)
    refine Rat.le_trans (Rat.not_lt.1 fun low => ?_) (least h mem)
    obtain ⟨contest, listed, among⟩ := List.mem_flatMap.1 (mem_distinct.1 opposes)
    obtain ⟨pair, opponent, rfl⟩ := List.mem_map.1 among
    obtain ⟨g, supports, lower⟩ := beaten contest listed pair opponent low
    exact Rat.not_le.2 lower (least _ (of_decide_eq_true (List.all_eq_true.1 (closed contest listed) g supports)))
termination_by contests.length

def Contest.best (contest : Contest) (level : Array Nat) : Nat :=
  (contest.supporters.map fun g => level.getD g.1 0 + g.2).min?.getD 0

def Contest.tied (contest : Contest) (level : Array Nat) : Contest :=
  let best := contest.best level
  let tied (h : Nat × Nat) : Bool := level.getD h.1 0 + h.2 = best
  ⟨contest.supporters.filter tied, contest.opponents.filter tied⟩

def lift (level : Array Nat) (h value : Nat) : Array Nat := level.setIfInBounds h (max (level.getD h 0) value)

/-- A `ψ ≥ 0` that wins the contests is at least the `level`. Shifting it changes nothing, so one level must stay 0. -/
def defeatsWeights (contests : List Contest) : (fuel : Nat) → (level : Array Nat) → Bool
  | 0, _ => false
  | fuel + 1, level => !level.contains 0 ||
    let higher := contests.foldl (init := level) fun higher contest =>
      let best := contest.best level
      contest.opponents.foldl (fun higher h => lift higher h.1 (best - h.2)) higher
    if higher ≠ level then defeatsWeights contests fuel higher
    else
      let raised := stuck (contests.map (·.tied level))
      !raised.isEmpty && defeatsWeights contests fuel (raised.foldl (fun higher h => lift higher h (level.getD h 0 + 1)) level)

theorem defeatsWeights_sound {contests : List Contest} {fuel count : Nat} {ψ : Nat → Rat} (won : ∀ contest ∈ contests, contest.Won ψ)
    (nonneg : ∀ h, 0 ≤ ψ h) {lowest : Nat} (inside : lowest < count) (zero : ψ lowest = 0) :
    defeatsWeights contests fuel (.replicate count 0) = false := by
  have reaches {a b d e f k : Rat} : a + e ≤ b + d → b ≤ f → f + d < k + e → a ≤ k := by clear won nonneg zero; grind
  have exceeds {a b : Rat} : 1 ≤ a - b → b + 1 ≤ a := by clear won nonneg zero reaches; grind
  have ties {lh mh b lg mg ph pg : Rat} : lh + mh = b → b ≤ lg + mg → lg ≤ pg → pg + mg < ph + mh → ph - lh < 1 →
      lg + mg < b + 1 ∧ pg - lg < ph - lh := by clear won nonneg zero reaches exceeds; grind
  let Below (level : Array Nat) := level.size = count ∧ ∀ h, (level.getD h 0 : Nat) ≤ ψ h
  have lifted {level : Array Nat} {h value : Nat} (below : Below level) (low : value ≤ ψ h) : Below (lift level h value) := by
    refine ⟨by simp [lift, below.1], fun g => ?_⟩
    have : (lift level h value).getD g 0 = level.getD g 0 ∨ g = h ∧ (lift level h value).getD g 0 = value := by
      simp only [lift, Array.getD_eq_getD_getElem?, Array.getElem?_setIfInBounds]
      by_cases own : h = g
      · subst own; by_cases within : h < level.size <;> simp [within]; omega
      · simp [own]
    rcases this with eq | ⟨rfl, eq⟩ <;> rw [eq]
    · exact below.2 g
    · exact low
  have start : Below (.replicate count 0) := ⟨by simp, fun h => by by_cases h < count <;> simp [*]⟩
  generalize Array.replicate count 0 = level at start
  induction fuel generalizing level with
  | zero => rfl
  | succ fuel ih =>
    have has : 0 ∈ level := by
      have := Rat.natCast_le_natCast (b := 0).1 (zero ▸ start.2 lowest)
      exact Array.mem_of_getElem (i := lowest) (h := start.1 ▸ inside) (by simpa [start.1, inside] using this)
    have best {contest : Contest} {g} (mem : g ∈ contest.supporters) : contest.best level ≤ level.getD g.1 0 + g.2 :=
      List.min?_getD_le_of_mem (List.mem_map_of_mem (f := fun g : Nat × Nat => level.getD g.1 0 + g.2) mem)
    simp only [defeatsWeights, Array.contains_iff_mem.2 has, Bool.not_true, Bool.false_or]
    split
    · refine ih _ (contests.foldlRecOn _ start fun _ below contest listed => contest.opponents.foldlRecOn _ below fun _ below h opposes => lifted below ?_)
      obtain ⟨g, supports, beats⟩ := won contest listed h opposes
      by_cases low : contest.best level ≤ h.2
      · simpa [Nat.sub_eq_zero_of_le low] using nonneg h.1
      have sum : ((contest.best level - h.2 : Nat) : Rat) + h.2 ≤ (level.getD g.1 0 : Nat) + g.2 := by
        exact_mod_cast (by have := best supports; omega)
      exact reaches sum (start.2 g.1) beats
    · refine Bool.and_eq_false_iff.2 (.inr (ih _ (List.foldlRecOn _ _ start fun _ below h raised => lifted below ?_)))
      rw [Rat.natCast_add]
      refine exceeds
        (stuck_sound (slack := fun h => ψ h - (level.getD h 0 : Nat)) (List.forall_mem_map.2 fun contest listed h opposes low => ?_) h raised)
      obtain ⟨opposes, tied⟩ := List.mem_filter.1 opposes
      obtain ⟨g, supports, beats⟩ := won contest listed h opposes
      have tied : ((level.getD h.1 0 : Nat) : Rat) + h.2 = contest.best level := by exact_mod_cast of_decide_eq_true tied
      have least : (contest.best level : Rat) ≤ (level.getD g.1 0 : Nat) + g.2 := by exact_mod_cast best supports
      obtain ⟨near, lower⟩ := ties tied least (start.2 g.1) beats low
      have near : level.getD g.1 0 + g.2 < contest.best level + 1 := by exact_mod_cast near
      exact ⟨g, List.mem_filter.2 ⟨supports, decide_eq_true (by have := best supports; omega)⟩, lower⟩

end Oigsat
