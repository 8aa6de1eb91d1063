import Oigsat.Learner.Cases
import Oigsat.Learner.Levels
import Oigsat.Learner.Options
/-! A learner that scores, and names one label, is right only where it wins a contest. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) {kind : Kind} {risk : Risk}

def Context.contest (kind : Kind) (slot : Slot) : Contest :=
  let all := if kind.mustFit then (cheapest (c.speaking slot.x) (c.loss slot.seen)).map (·, 0)
    else (c.speaking slot.x).map fun h => (h, c.loss slot.seen h)
  ⟨all.filter (c.label ·.1 slot.x = slot.y), all.filter (c.label ·.1 slot.x ≠ slot.y)⟩

/-- The slots that one order or `ψ` answers, that of the test point `x`, after training sets of one size. -/
abbrev Slot.Under (slot : Slot) (H : Class) (s : Setting) (kind : Kind) (size x : Nat) : Prop :=
  slot.y ∈ labels H s ∧ (kind.seesX → slot.x = x) ∧ slot.seen.length = size

/-- Under one key, the learner is a `ψ ≥ 0` that counts in mistakes. -/
theorem exists_psi (has : kind.Has H s risk) (scores : kind.scores) (plain : s.loss = none) (single : s.listSize = 1) (size x : Nat) :
    ∃ ψ : Nat → Rat, (∀ h, 0 ≤ ψ h) ∧ (∃ h < H.rows.length, ψ h = 0) ∧
      ∀ slot : Slot, slot.Under H s kind size x → slot.risk risk ≠ 1 → (c.contest kind slot).Won ψ := by
  have winner {score : Nat → Rat} {x y} (known : y ∈ labels H s) (right : scoring H s (byScore score) x y ≠ 1) :
      ∃ g ∈ c.speaking x, H.label g x = y ∧ ∀ h ∈ c.speaking x, H.label h x ≠ y → score g < score h := by
    obtain ⟨g, row, rfl, beats⟩ := scoring_right plain single right
    refine ⟨g, (c.mem_speaking row known).2 ⟨row, known⟩, rfl, fun h mem => ?_⟩
    obtain ⟨own, defined⟩ := (c.mem_speaking row known).1 mem
    exact beats h own defined
  obtain ⟨ψ, wins⟩ : ∃ ψ : Nat → Rat, ∀ slot : Slot, slot.Under H s kind size x → slot.risk risk ≠ 1 → (c.contest kind slot).Won ψ := by
    simp only [Contest.Won, Context.contest, List.mem_filter, c.label_eq, decide_eq_true_eq]
    cases mustFit : kind.mustFit
    · obtain ⟨ψ, follows⟩ := has.weighs c scores mustFit x
      refine ⟨(ψ · * (max size 1 : Nat)), fun slot ⟨known, key, sized⟩ right pair ⟨contends, opposes⟩ => ?_⟩
      obtain ⟨h, mem, rfl⟩ := List.mem_map.1 contends
      rw [Slot.risk, follows _ key] at right
      obtain ⟨g, inside, gives, beats⟩ := winner known right
      refine ⟨_, ⟨List.mem_map_of_mem inside, gives⟩, ?_⟩
      simpa only [sized, Rat.add_comm] using beats h mem opposes
    · obtain ⟨rank, R, small, follows⟩ := has.ranks c scores mustFit x
      refine ⟨(rank ·), fun slot ⟨known, key, _⟩ right pair ⟨contends, opposes⟩ => ?_⟩
      obtain ⟨h, best, rfl⟩ := List.mem_map.1 contends
      obtain ⟨mem, least⟩ := mem_cheapest.1 best
      rw [Slot.risk, follows _ key] at right
      obtain ⟨g, inside, gives, beats⟩ := winner known right
      have beats := Rat.natCast_lt_natCast.1 (beats h mem opposes)
      rw [← Nat.not_le, lexical_le (small h (c.speaking_subset mem)) (small g (c.speaking_subset inside))] at beats
      have := least g inside
      refine ⟨_, ⟨List.mem_map_of_mem (mem_cheapest.2 ⟨inside, fun f other => by have := least f other; omega⟩), gives⟩, ?_⟩
      exact Rat.add_lt_add_right.2 (Rat.natCast_lt_natCast.2 (by dsimp only; omega))
  obtain ⟨lowest, row, least⟩ := exists_least ψ c.all_ne_nil
  refine ⟨fun h => if h ∈ H.all then ψ h - ψ lowest else 0, fun h => ?_, ⟨lowest, List.mem_range.1 row, by simp [Rat.sub_self]⟩,
    fun slot under right h opposes => ?_⟩
  · dsimp only
    split
    · exact (Rat.le_iff_sub_nonneg ..).1 (least h ‹_›)
    · exact Rat.le_refl
  obtain ⟨g, supports, lower⟩ := wins slot under right h opposes
  have rows {pair} (side : pair ∈ (c.contest kind slot).supporters ∨ pair ∈ (c.contest kind slot).opponents) : pair.1 ∈ H.all := by
    have contends := side.elim (List.mem_filter.1 · |>.1) (List.mem_filter.1 · |>.1)
    split at contends <;> obtain ⟨f, mem, rfl⟩ := List.mem_map.1 contends
    · exact c.speaking_subset (mem_cheapest.1 mem).1
    · exact c.speaking_subset mem
  refine ⟨g, supports, ?_⟩
  simp only [rows (.inl supports), rows (.inr opposes), if_true]
  clear rows winner wins least
  exact (by grind only : ∀ a b c d e : Rat, a + b < c + d → a - e + b < c - e + d) _ _ _ _ _ lower

/-- Whether no order, or no `ψ`, wins the contests of all the slots. -/
def Context.defeats (kind : Kind) (slots : List Slot) : Bool :=
  let contests := slots.map (c.contest kind)
  if kind.mustFit then stuck contests ≠ [] else defeatsWeights contests 1000000 (.replicate c.size 0)

theorem Kind.Has.defeated (has : kind.Has H s risk) (scores : kind.scores) (plain : s.loss = none) (single : s.listSize = 1)
    {size x : Nat} {slots : List Slot} (key : ∀ slot ∈ slots, slot.Under H s kind size x) (clash : c.defeats kind slots) :
    ∃ slot ∈ slots, slot.risk risk = 1 := Classical.byContradiction fun none => by
  obtain ⟨ψ, nonneg, ⟨lowest, row, zero⟩, wins⟩ := exists_psi c has scores plain single size x
  have won : ∀ contest ∈ slots.map (c.contest kind), contest.Won ψ :=
    List.forall_mem_map.2 fun slot mem => wins slot (key slot mem) fun wrong => none ⟨slot, mem, wrong⟩
  simp only [Context.defeats] at clash
  split at clash
  next mustFit =>
    obtain ⟨h, mem⟩ := List.exists_mem_of_ne_nil _ (of_decide_eq_true clash)
    have fits : ∀ contest ∈ slots.map (c.contest kind), ∀ pair, pair ∈ contest.supporters ∨ pair ∈ contest.opponents → pair.2 = 0 := by
      refine List.forall_mem_map.2 fun slot _ pair side => ?_
      obtain ⟨g, _, rfl⟩ := List.mem_map.1 (if_pos mustFit ▸ side.elim (List.mem_filter.1 · |>.1) (List.mem_filter.1 · |>.1))
      rfl
    have never (a : Rat) : ¬ a + 1 ≤ a := by clear won wins fits nonneg key none; grind only
    refine never _ (stuck_sound (slack := ψ) (bound := ψ h + 1) (fun contest listed pair opposes _ => ?_) h mem)
    obtain ⟨g, supports, lower⟩ := won contest listed pair opposes
    exact ⟨g, supports, by simpa [fits contest listed g (.inl supports), fits contest listed pair (.inr opposes), Rat.add_zero] using lower⟩
  next => exact Bool.false_ne_true ((defeatsWeights_sound won nonneg (c.size_eq ▸ row) zero).symm.trans clash)

end Oigsat
