import Oigsat.Basic.Lists
/-! Least and greatest values on a list, and its sublists of one length. -/
namespace Oigsat
variable {ι : Type} {l : List ι} {f : ι → Nat} {x : ι}

@[inline] def least (l : List ι) (f : ι → Nat) : Nat := (l.map f).min?.getD 0

theorem least_le (mem : x ∈ l) : least l f ≤ f x := List.min?_getD_le_of_mem (List.mem_map_of_mem mem)

theorem least_mem (some : l ≠ []) (f : ι → Nat) : ∃ x ∈ l, f x = least l f := by
  rw [least, List.min?_eq_some_min (by simpa)]
  exact List.mem_map.1 (List.min_mem _)

theorem cast_least {step : Rat} (positive : 0 < step) (l : List ι) (f : ι → Nat) :
    (l.map fun x => step * f x).min?.getD 0 = step * least l f := by
  by_cases none : l = []
  · simp [none, least]
  obtain ⟨x, mem, eq⟩ := least_mem none f
  rw [min?_eq_of_least (a := step * least l f) (List.mem_map.2 ⟨x, mem, by rw [eq]⟩) (List.forall_mem_map.2 fun z inside =>
    Rat.mul_le_mul_of_nonneg_left (Rat.natCast_le_natCast.2 (least_le inside)) (Rat.le_of_lt positive))]
  rfl

/-- The items of least value. Each value is computed once. -/
@[inline] def cheapest (l : List ι) (f : ι → Nat) : List ι :=
  let valued := l.map fun x => (x, f x)
  let low := least valued (·.2)
  (valued.filter (·.2 ≤ low)).map (·.1)

theorem cheapest_eq : cheapest l f = l.filter fun x => l.all (f x ≤ f ·) := by
  simp only [cheapest, least, List.filter_map, List.map_map, Function.comp_def, List.map_id']
  refine List.filter_congr fun x mem => Bool.eq_iff_iff.2 ?_
  obtain ⟨z, inside, eq⟩ := least_mem (List.ne_nil_of_mem mem) f
  simp only [decide_eq_true_eq, List.all_eq_true]
  exact ⟨fun low _ other => Nat.le_trans low (least_le other), fun all => Nat.le_trans (all z inside) (Nat.le_of_eq eq)⟩

theorem mem_cheapest : x ∈ cheapest l f ↔ x ∈ l ∧ ∀ z ∈ l, f x ≤ f z := by simp [cheapest_eq]

theorem cheapest_ne_nil (some : l ≠ []) : cheapest l f ≠ [] :=
  have ⟨_, mem, eq⟩ := least_mem some f
  List.ne_nil_of_mem (mem_cheapest.2 ⟨mem, fun _ other => eq ▸ least_le other⟩)

theorem max?_spec (l : List Rat) (some : l ≠ []) : l.max?.getD 0 ∈ l ∧ ∀ b ∈ l, b ≤ l.max?.getD 0 := by
  obtain ⟨a, l, rfl⟩ := List.exists_cons_of_ne_nil some
  simp only [List.max?_cons', Option.getD_some]
  clear some
  induction l generalizing a with
  | nil => simp
  | cons b l ih =>
    have := ih (max a b)
    simp only [List.foldl_cons, List.mem_cons, forall_eq_or_imp] at this ⊢
    generalize l.foldl max (max a b) = most at this
    grind

theorem le_max? (f : ι → Rat) (mem : x ∈ l) : f x ≤ (l.map f).max?.getD 0 :=
  (max?_spec _ (by simpa using List.ne_nil_of_mem mem)).2 _ (List.mem_map_of_mem mem)

def combinations : Nat → List ι → List (List ι)
  | 0, _ => [[]]
  | _, [] => []
  | n + 1, x :: l => if l.length < n then [] else (combinations n l).map (x :: ·) ++ combinations (n + 1) l

theorem mem_combinations {n : Nat} {part : List ι} : part ∈ combinations n l ↔ part.Sublist l ∧ part.length = n := by
  induction l generalizing n part with
  | nil => cases n <;> simp +contextual [combinations]
  | cons x l ih =>
    cases n with
    | zero => simp +contextual [combinations]
    | succ n =>
      rw [combinations]
      split
      · exact iff_of_false (by simp) fun ⟨sub, length⟩ => by have := sub.length_le; simp at this; omega
      · simp only [List.mem_append, List.mem_map, ih, List.sublist_cons_iff]
        grind

/-- Up to `n` items of a list are among some `n` of it. -/
theorem exists_combination [DecidableEq ι] {n : Nat} {items : List ι} (subset : ∀ x ∈ items, x ∈ l) (few : items.length ≤ n)
    (enough : n ≤ l.length) : ∃ part ∈ combinations n l, ∀ x ∈ items, x ∈ part := by
  simp only [mem_combinations]
  induction l generalizing n items with
  | nil => exact ⟨[], ⟨.slnil, (Nat.le_zero.1 enough).symm⟩, subset⟩
  | cons first l ih =>
    by_cases all : n = l.length + 1
    · exact ⟨first :: l, ⟨.refl _, all.symm⟩, subset⟩
    have room : n ≤ l.length := by simp at enough; omega
    by_cases has : first ∈ items
    · have fewer : (items.filter (· ≠ first)).length < items.length := List.length_filter_lt_length_iff_exists.2 ⟨first, has, by simp⟩
      obtain ⟨part, ⟨sub, length⟩, covers⟩ := ih (n := n - 1) (items := items.filter (· ≠ first)) (by grind) (by omega) (by omega)
      exact ⟨first :: part, ⟨sub.cons_cons _, by simp; omega⟩, by grind⟩
    · obtain ⟨part, ⟨sub, length⟩, covers⟩ := ih (items := items) (by grind) few room
      exact ⟨part, ⟨sub.cons _, length⟩, covers⟩

end Oigsat
