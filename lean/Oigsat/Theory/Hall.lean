import Oigsat.Basic.Sum
/-!
# Hall's theorem, with capacities

Edge `e` may give vertex `v` at most `cap e v`, and at most `supply` in all. If no set of vertices
needs more than the edges can give it, all needs can be met at once. The proof is Rado's: while an edge
promises too much, one of its capacities can be lowered.
-/
namespace Oigsat.Hall
variable {ι ε : Type} (V : List ι) (E : List ε) (supply need : Nat) (spare : ι → Nat)

def weight (U : ι → Bool) (f : ι → Nat) : Nat := ∑ v ∈ V, if U v then f v else 0

def offer (cap : ε → ι → Nat) (U : ι → Bool) : Nat := ∑ e ∈ E, min supply (weight V U (cap e))

/-- Each vertex needs `need`, less what it has to `spare`. -/
def Condition (cap : ε → ι → Nat) : Prop :=
  ∀ U, weight V U (fun _ => need) ≤ offer V E supply cap U + weight V U spare

/-- The set has no slack, and gets all that `e` promises it. -/
def Tight (cap : ε → ι → Nat) (e : ε) (U : ι → Bool) : Prop :=
  offer V E supply cap U + weight V U spare ≤ weight V U (fun _ => need) ∧ weight V U (cap e) ≤ supply

variable {V E supply need spare} {cap : ε → ι → Nat} {e : ε}

theorem weight_modular (A B : ι → Bool) (f : ι → Nat) :
    weight V (fun v => A v || B v) f + weight V (fun v => A v && B v) f = weight V A f + weight V B f ∧
      weight V (fun v => A v && B v) f ≤ weight V A f ∧
      weight V (fun v => A v && B v) f ≤ weight V B f := by
  simp only [weight, ← sum_add]
  exact ⟨sum_congr (by grind), sum_le_sum (by grind), sum_le_sum (by grind)⟩

theorem Tight.union (condition : Condition V E supply need spare cap) (mem : e ∈ E) {A B : ι → Bool}
    (a : Tight V E supply need spare cap e A) (b : Tight V E supply need spare cap e B) :
    Tight V E supply need spare cap e fun v => A v || B v := by
  have submodular := sum_add_le mem
    (f := fun e => min supply (weight V (fun v => A v || B v) (cap e)) +
      min supply (weight V (fun v => A v && B v) (cap e)))
    (g := fun e => min supply (weight V A (cap e)) + min supply (weight V B (cap e)))
    fun e _ => by have := weight_modular (V := V) A B (cap e); omega
  have := condition fun v => A v || B v
  have := condition fun v => A v && B v
  have := weight_modular (V := V) A B (cap e)
  have := (weight_modular (V := V) A B spare).1
  have := (weight_modular (V := V) A B fun _ => need).1
  simp only [Tight, offer, sum_add] at *
  omega

theorem exists_loose (condition : Condition V E supply need spare cap) (mem : e ∈ E)
    (over : supply < sumOver V (cap e)) :
    ∃ v ∈ V, 0 < cap e v ∧ ∀ U, Tight V E supply need spare cap e U → U v = false := by
  apply Classical.byContradiction
  intro none
  have cover (some : List ι) (sub : some ⊆ V) :
      ∃ U, Tight V E supply need spare cap e U ∧ ∀ v ∈ some, 0 < cap e v → U v := by
    induction some with
    | nil => exact ⟨fun _ => false, by simp [Tight, offer, weight]⟩
    | cons v some ih =>
      obtain ⟨A, a, has⟩ := ih (by grind)
      by_cases positive : 0 < cap e v
      · obtain ⟨B, b, _⟩ : ∃ B, Tight V E supply need spare cap e B ∧ B v := by grind
        exact ⟨_, a.union condition mem b, by grind⟩
      · exact ⟨A, a, by grind⟩
  obtain ⟨U, tight, has⟩ := cover V (by simp)
  have : weight V U (cap e) = sumOver V (cap e) := sum_congr (by grind)
  have := tight.2
  omega

theorem lower [DecidableEq ι] [DecidableEq ε] (vertices : V.Nodup) (edges : E.Nodup)
    (condition : Condition V E supply need spare cap) (mem : e ∈ E) (over : supply < sumOver V (cap e)) :
    ∃ less : ε → ι → Nat, Condition V E supply need spare less ∧ (∀ e v, less e v ≤ cap e v) ∧
      sumOver V (less e) < sumOver V (cap e) := by
  obtain ⟨v, hv, positive, loose⟩ := exists_loose condition mem over
  let less (d : ε) (w : ι) := cap d w - if e = d ∧ v = w then 1 else 0
  have change (U : ι → Bool) (d : ε) :
      weight V U (less d) + (if e = d ∧ U v then 1 else 0) = weight V U (cap d) := by
    rw [← sum_single vertices hv fun w => if e = d ∧ U w then 1 else 0, weight, ← sum_add]
    exact sum_congr (by grind)
  refine ⟨less, fun U => ?_, by grind, ?_⟩
  · have : offer V E supply cap U =
        offer V E supply less U + if U v ∧ weight V U (cap e) ≤ supply then 1 else 0 := by
      rw [← sum_single edges mem fun d => if U v ∧ weight V U (cap d) ≤ supply then 1 else 0,
        offer, offer, ← sum_add]
      exact sum_congr fun d _ => by have := change U d; grind
    have := condition U
    have := loose U
    grind [Tight]
  · have := change (fun _ => true) e
    simp [weight] at this
    exact Nat.lt_of_succ_le (Nat.le_of_eq this)

theorem hall [DecidableEq ι] [DecidableEq ε] (vertices : V.Nodup) (edges : E.Nodup)
    (condition : Condition V E supply need spare cap) :
    ∃ gift : ε → ι → Nat, (∀ e v, gift e v ≤ cap e v) ∧ (∀ e ∈ E, sumOver V (gift e) ≤ supply) ∧
      ∀ v ∈ V, need ≤ (∑ e ∈ E, gift e v) + spare v := by
  induction total : ∑ e ∈ E, sumOver V (cap e) using Nat.strongRecOn generalizing cap with
  | _ _ ih =>
    by_cases over : ∃ e ∈ E, supply < sumOver V (cap e)
    · obtain ⟨e, mem, over⟩ := over
      obtain ⟨less, still, below, strictly⟩ := lower vertices edges condition mem over
      have := sum_add_le mem (f := fun e => sumOver V (less e)) (g := fun e => sumOver V (cap e))
        fun e _ => sum_le_sum fun v _ => below e v
      obtain ⟨gift, within, rest⟩ := ih _ (by omega) still rfl
      exact ⟨gift, fun e v => Nat.le_trans (within e v) (below e v), rest⟩
    · refine ⟨cap, by simp, by simpa using over, fun v hv => ?_⟩
      have alone := condition (v = ·)
      simp only [offer, weight, decide_eq_true_eq, sum_single vertices hv] at alone
      have := sum_le_sum (l := E) fun e _ => Nat.min_le_right supply (cap e v)
      omega

end Oigsat.Hall
