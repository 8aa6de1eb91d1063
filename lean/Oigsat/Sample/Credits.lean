import Oigsat.Context
/-! The credits of all labellings at once. Rows with the same first label share the work on the rest. -/
namespace Oigsat
variable (price : Nat → Nat → Nat) (letters : List Nat)

def paid (said truth : List Nat) : Nat := ∑ pair ∈ said.zip truth, price pair.1 pair.2

def credits : Nat → List (List Nat) → Array Nat
  | 0, _ | _, [] => #[0]
  | n + 1, row :: rows =>
    let first := row.headD 0
    let rest := credits n (row.tail :: (rows.filter (·.headD 0 = first)).map List.tail)
    let own := letters.toArray.flatMap fun y => let here := price first y; rest.map (here + ·)
    let others := rows.filter (·.headD 0 ≠ first)
    if others.isEmpty then own else own.zipWith min (credits (n + 1) others)
termination_by n rows => (n, rows.length)
decreasing_by
  · exact .left _ _ (Nat.lt_succ_self _)
  · exact .right _ (Nat.lt_succ_of_le (by simpa using List.length_filter_le _ rows.attach))

theorem credits_spec (n : Nat) (rows : List (List Nat)) (some : rows ≠ []) (long : ∀ row ∈ rows, row.length = n) :
    ∃ least : List Nat → Nat, (credits price letters n rows).toList = (words letters n).map least ∧ ∀ v, v.length = n →
      (∃ row ∈ rows, least v = paid price row v) ∧ ∀ row ∈ rows, least v ≤ paid price row v := by
  match n, rows with
  | 0, row :: rows => exact ⟨fun _ => 0, by simp [credits, words], by simp +contextual [paid]⟩
  | n + 1, row :: rows =>
    let same := (row :: rows).filter (·.headD 0 = row.headD 0)
    have split {r : List Nat} (mem : r ∈ same) (y : Nat) (v : List Nat) :
        paid price r (y :: v) = price (row.headD 0) y + paid price r.tail v := by
      obtain ⟨mem, head⟩ := List.mem_filter.1 mem
      obtain ⟨a, r, rfl⟩ := List.exists_cons_of_length_eq_add_one (long r mem)
      rw [← of_decide_eq_true head]
      simp [paid]
    obtain ⟨rest, table, spec⟩ := credits_spec n (same.map List.tail) (by simp [same])
      (List.forall_mem_map.2 fun r mem => by simp [long r (List.mem_filter.1 mem).1])
    let own (v : List Nat) := price (row.headD 0) (v.headD 0) + rest v.tail
    have ownSpec (v : List Nat) (length : v.length = n + 1) :
        (∃ r ∈ same, own v = paid price r v) ∧ ∀ r ∈ same, own v ≤ paid price r v := by
      obtain ⟨y, v, rfl⟩ := List.exists_cons_of_length_eq_add_one length
      obtain ⟨⟨_, best, eq⟩, le⟩ := spec v (by simpa using length)
      obtain ⟨r, mem, rfl⟩ := List.mem_map.1 best
      exact ⟨⟨r, mem, by rw [split mem, ← eq]; rfl⟩,
        fun r mem => split mem y v ▸ Nat.add_le_add_left (le _ (List.mem_map_of_mem mem)) _⟩
    have ownTable : (letters.flatMap fun y => ((words letters n).map rest).map (price (row.headD 0) y + ·)) =
        (words letters (n + 1)).map own := by
      simp only [words, List.map_flatMap, List.map_map]
      rfl
    rw [show same.map List.tail = row.tail :: (rows.filter (·.headD 0 = row.headD 0)).map List.tail by
      simp only [same, List.filter_cons, decide_true, if_true, List.map_cons]] at table
    rw [credits]
    simp only [apply_ite Array.toList, Array.toList_zipWith, Array.toList_flatMap, Array.toList_map, table, ownTable]
    have parts (r : List Nat) : r ∈ row :: rows ↔ r ∈ same ∨ r ∈ rows.filter (·.headD 0 ≠ row.headD 0) := by
      simp only [same, List.mem_filter, List.mem_cons, decide_eq_true_eq]
      by_cases head : r.headD 0 = row.headD 0 <;> simp only [head, ne_eq] <;> simp
      exact fun eq => absurd (eq ▸ rfl) head
    split
    next none =>
      simp only [parts, List.isEmpty_iff.1 none, List.not_mem_nil, or_false]
      exact ⟨own, rfl, ownSpec⟩
    next more =>
      obtain ⟨other, table, spec⟩ := credits_spec (n + 1) (rows.filter (·.headD 0 ≠ row.headD 0))
        (mt List.isEmpty_iff.2 more) fun r mem => long r ((parts r).2 (.inr mem))
      refine ⟨fun v => min (own v) (other v), by rw [table, List.zipWith_map, List.zipWith_self], fun v length => ?_⟩
      obtain ⟨⟨a, ha, ea⟩, la⟩ := ownSpec v length
      obtain ⟨⟨b, hb, eb⟩, lb⟩ := spec v length
      simp only [parts]
      refine ⟨?_, fun r mem => mem.elim (fun mem => Nat.le_trans (Nat.min_le_left ..) (la r mem))
        fun mem => Nat.le_trans (Nat.min_le_right ..) (lb r mem)⟩
      by_cases le : own v ≤ other v
      · exact ⟨a, .inl ha, by omega⟩
      · exact ⟨b, .inr hb, by omega⟩
termination_by (n, rows.length)
decreasing_by
  · exact .left _ _ (Nat.lt_succ_self _)
  · exact .right _ (Nat.lt_succ_of_le (List.length_filter_le ..))

theorem Context.credits_eq {H : Class} {s : Setting} (c : Context H s) (agnostic : s.agnostic) (S : List Nat) :
    ∃ least : List Nat → Nat, (credits c.price letters S.length (fits H S)).toList = (words letters S.length).map least ∧
      ∀ v, v.length = S.length → credit H s S v = c.step * least v := by
  obtain ⟨least, table, spec⟩ := credits_spec c.price letters S.length (fits H S) (by simpa [fits] using c.sane.rows)
    (by simp [fits])
  refine ⟨least, table, fun v length => ?_⟩
  have priced (said : List Nat) : pays s said v = c.step * paid c.price said v := by
    simp only [pays, paid, cast_sum, mul_sum, c.priced]
  obtain ⟨⟨_, mem, best⟩, below⟩ := spec v length
  obtain ⟨g, row, rfl⟩ := mem_fits.1 mem
  obtain ⟨⟨h, inside, eq⟩, le⟩ := credit_spec c.sane agnostic S v
  refine Rat.le_antisymm (best ▸ priced _ ▸ le g row) ?_
  rw [eq, priced]
  exact Rat.mul_le_mul_of_nonneg_left (Rat.natCast_le_natCast.2 (below _ (mem_fits.2 ⟨h, inside, rfl⟩)))
    (Rat.le_of_lt c.positive)

end Oigsat
