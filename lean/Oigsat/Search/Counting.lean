import Oigsat.Search.Node
import Oigsat.Theory.Prefix
/-! The leaves that only count: `no sample`, `largest loss` and `label count`. -/
namespace Oigsat.Node
variable {H : Class} {s : Setting} {t : Search H s} {node : Node t}

theorem no_sample (exact : t.kind ≠ .upTo) (few : (∑ x ∈ node.candidates, (t.copies x - node.taken.count x)) < node.room)
    (filler : t.HasFillers → node.room = 1) : node.Closes := by
  refine closes_of fun _ R subset fits => ?_
  have : R.length ≤ ∑ x ∈ node.candidates, (t.copies x - node.taken.count x) := by
    rw [length_by_key (l := R) id (nodup_eraseDups R) (by simp)]
    refine Nat.le_trans (sum_le_sum fun x _ => ?_)
      (sum_le_of_subset (nodup_eraseDups R) (fun x mem => subset (List.mem_eraseDups.1 mem)) (by simp))
    have := fits x
    rw [List.count_append] at this
    rw [show (R.filter (id · = x)).length = R.count x from List.count_eq_length_filter.symm]
    omega
  rw [room] at few filler
  exact ⟨fun size => by simp [exact] at size; omega, fun fillers size => by have := filler fillers; simp at size; omega⟩

theorem bounds_of_largest_loss {largest : Rat} (most : ∀ row ∈ s.loss.getD [[1]], ∀ loss ∈ row, loss ≤ largest)
    (nonneg : 0 ≤ largest) (low : t.n * largest ≤ t.α) : node.Bounds := by
  refine fun R rest => (largest_loss_bound t.sane (largest := largest) fun p y => ?_).mono (Rat.le_trans
    (Rat.mul_le_mul_of_nonneg_right (Rat.natCast_le_natCast.2 (List.length_append ▸ rest.size)) nonneg) low)
  cases loss : s.loss with
  | none => simp only [cost, loss]; split; exact nonneg; simpa [loss] using most
  | some table =>
    simp only [cost, loss, Option.getD_some] at most ⊢
    by_cases inside : p < table.length ∧ y < (table.getD p []).length
    · exact most _ (getD_mem inside.1 _) _ (getD_mem inside.2 _)
    · by_cases row : p < table.length <;> simp_all

theorem bounds_of_label_count (plain : s.loss = none) (realizable : s.agnostic = false)
    (low : (∑ K ∈ (t.points.take t.n).map t.count, evenCost s K) ≤ t.α) : node.Bounds := by
  intro R rest
  have further : Further H t.count t.points t.n (node.taken ++ R) :=
    ⟨t.counts, t.sorted, rest.known, List.length_append ▸ rest.size⟩
  generalize node.taken ++ R = S at further
  by_cases ordered : s.style = .ordered <;> simp only [evenCost, ordered, if_true, if_false] at low
  · refine (coreless_of_rows realizable represents_all fun U _ vertices some => ?_).keeps t.sane ordered
    obtain ⟨h, mem⟩ := List.exists_mem_of_ne_nil _ some
    refine ⟨h, mem, Rat.le_trans (Rat.natCast_le_natCast.2 (margin_le_points (T := []) further vertices t.sane.listSize h)) ?_⟩
    simpa only [cast_countP, decide_eq_true_eq] using low
  · refine ((sparse_of_rows realizable represents_all fun U _ vertices => ?_).mono low).keeps t.sane (t.allows.splits plain ordered)
    refine Rat.le_trans (Rat.natCast_le_natCast.2 (within_le_even (T := []) further vertices t.sane.listSize (Nat.le_refl _))) ?_
    rw [cast_sum, mul_sum]
    refine sum_le_sum fun K _ => ?_
    rw [Rat.div_def, ← Rat.mul_assoc, ← Rat.div_def]
    by_cases zero : K = 0
    · simp [zero, Rat.div_def]
    · exact le_div_of_mul_le (Rat.natCast_pos.2 (by omega)) (by exact_mod_cast Nat.div_mul_le_self ..)

/-- Agnostic, each further point costs what an even split does. -/
theorem keeps_of_prefix {T R : List Nat} (plain : s.loss = none) (agnostic : s.agnostic)
    (first : let α := t.α - R.length * evenCost s (labels H s).length
      if s.style = .ordered then Ranked H s T α else Shared H s T α) : Keeps H s (T ++ R) t.α := by
  by_cases ordered : s.style = .ordered <;> simp only [ordered, if_true, if_false] at first
  · exact (keeps_iff_ranked t.sane ordered).2 (Rat.sub_add_cancel (a := t.α) ▸ prefix_bound_ordered t.sane agnostic ordered first)
  · exact Sparse.keeps (Rat.sub_add_cancel (a := t.α) ▸ prefix_bound t.sane agnostic ordered first) t.sane (t.allows.splits plain ordered)

theorem bounds_of_agnostic_label_count (plain : s.loss = none) (agnostic : s.agnostic)
    (low : t.n * evenCost s (labels H s).length ≤ t.α) : node.Bounds := by
  refine fun R rest => keeps_of_prefix (T := []) plain agnostic ?_
  have bound (v : List Nat) : 0 ≤ t.α - t.n * evenCost s (labels H s).length + credit H s [] v :=
    Rat.add_nonneg ((Rat.le_iff_sub_nonneg ..).1 low) (credit_nonneg t.sane)
  simp only [show (node.taken.append R).length = t.n from List.length_append.trans (rest.full agnostic)]
  split
  · exact ⟨fun _ => 0, fun v _ => bound v⟩
  · exact ⟨fun _ _ => 0, ⟨fun _ _ => by decide, by simp⟩, fun v _ => bound v⟩

end Oigsat.Node
