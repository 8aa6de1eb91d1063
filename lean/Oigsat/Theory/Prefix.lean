import Oigsat.Theory.Embedding
/-! The prefix bound, and the bound by the largest loss. -/
namespace Oigsat
variable {H : Class} {s : Setting} {T R S v : List Nat} {α : Rat}

/-- What a vertex loses at a point with `K` labels, by an even split or by any order. -/
def evenCost (s : Setting) (K : Nat) : Rat :=
  if s.style = .ordered then if s.listSize < K then 1 else 0 else (K - s.listSize : Nat) / K

theorem Possible.take (possible : Possible H s (T ++ R) v) (agnostic : s.agnostic) :
    Possible H s T (v.take T.length) :=
  ⟨by simp [possible.1], fun y hy => possible.2.1 y (List.mem_of_mem_take hy), .inl agnostic⟩

theorem pays_append (s : Setting) {said v : List Nat} (length : said.length = v.length) (more w : List Nat) :
    pays s (said ++ more) (v ++ w) = pays s said v + pays s more w := by
  simp [pays, List.zip_append length]

/-- Further points lower no credit. -/
theorem credit_take (sane : Sane H s) (possible : Possible H s (T ++ R) v) :
    credit H s T (v.take T.length) ≤ credit H s (T ++ R) v := by
  refine credit_le_credit sane fun _ h row => ⟨h, row, ?_⟩
  have split := pays_append s (said := H.says T h) (v := v.take T.length) (by simp [possible.1])
    (H.says R h) (v.drop T.length)
  have : 0 ≤ pays s (H.says R h) (v.drop T.length) := sum_nonneg fun _ _ => sane.cost_nonneg ..
  rw [List.take_append_drop, Class.says, Class.says, ← List.map_append] at split
  simp only [Class.says] at this ⊢
  grind

theorem prefix_bound (sane : Sane H s) (agnostic : s.agnostic) (unordered : s.style ≠ .ordered)
    (shared : Shared H s T α) : Sparse H s (T ++ R) (α + R.length * evenCost s (labels H s).length) := by
  obtain ⟨share, old, bound⟩ := shared
  have some : 0 < (labels H s).length := List.length_pos_iff.2 sane.someLabel
  have chance := fraction_chance some (Nat.sub_le _ s.listSize)
  rw [evenCost, if_neg unordered]
  generalize lost : (((labels H s).length - s.listSize : Nat) / (labels H s).length : Rat) = even at chance
  have shares : Shares H s (T ++ R) fun i v => if i < T.length then share i (v.take T.length) else 1 - even := by
    refine ⟨fun i v => by have := old.chance i (v.take T.length); grind, fun i inside seen U nodup edge => ?_⟩
    by_cases early : i < T.length <;> simp only [early, if_true, if_false]
    · rw [← sum_map (List.take T.length) (share i)]
      refine old.heads i early (seen.take (T.length - 1)) _ (nodup_map nodup fun v a w b eq => ?_)
        (List.forall_mem_map.2 fun v a => ⟨(edge v a).1.take agnostic, ?_⟩)
      · refine eq_of_eraseIdx (i := i) ((edge v a).1.1.trans (edge w b).1.1.symm)
          ((edge v a).2.trans (edge w b).2.symm) ?_
        simpa [List.getElem?_take, early] using congrArg (·.getD i 0) eq
      · rw [← (edge v a).2]
        exact List.ext_getElem? fun j => by simp only [List.getElem?_eraseIdx, List.getElem?_take]; grind
    · refine Rat.le_trans (sum_edge_le inside nodup edge (f := fun _ => 1 - even) (by grind)) ?_
      have : ((labels H s).length : Rat) ≠ 0 := by simpa using sane.someLabel
      have : ((labels H s).length : Rat) ≤ s.listSize + ((labels H s).length - s.listSize : Nat) := by
        exact_mod_cast (by omega)
      have : (labels H s).length * even = ((labels H s).length - s.listSize : Nat) := by grind
      rw [sum_const_rat]
      grind
  refine Shared.sparse ⟨_, shares, fun v possible => ?_⟩
  have before := bound _ (possible.take agnostic)
  have := credit_take sane possible
  rw [List.length_append, List.range_add, sum_append, sum_map,
    sum_congr (l := List.range T.length) fun i hi => by rw [if_pos (List.mem_range.1 hi)],
    sum_congr (l := List.range R.length) (g := fun _ => even) (by grind), sum_const_rat, List.length_range]
  grind

theorem prefix_bound_ordered (sane : Sane H s) (agnostic : s.agnostic) (ordered : s.style = .ordered)
    (ranked : Ranked H s T α) : Ranked H s (T ++ R) (α + R.length * evenCost s (labels H s).length) := by
  obtain ⟨rank, bound⟩ := ranked
  refine ⟨fun v => rank (v.take T.length), fun v possible => ?_⟩
  have before := bound _ (possible.take agnostic)
  have := credit_take sane possible
  have early : (List.range T.length).countP (s.listSize < place H s (T ++ R) (fun v => rank (v.take T.length)) v ·) ≤
      (List.range T.length).countP (s.listSize < place H s T rank (v.take T.length) ·) := by
    refine List.countP_mono_left fun i _ more => decide_eq_true (Nat.lt_of_lt_of_le (of_decide_eq_true more) ?_)
    refine List.countP_mono_left fun y _ ahead => decide_eq_true ?_
    rw [← List.take_set]
    exact ⟨(of_decide_eq_true ahead).1.take agnostic, (of_decide_eq_true ahead).2⟩
  have late : (((List.range R.length).map (T.length + ·)).countP
      (s.listSize < place H s (T ++ R) (fun v => rank (v.take T.length)) v ·) : Rat) ≤
      ∑ _i ∈ List.range R.length, evenCost s (labels H s).length := by
    rw [cast_countP, sum_map]
    refine sum_le_sum fun i _ => ?_
    have : place H s (T ++ R) (fun v => rank (v.take T.length)) v (T.length + i) ≤ (labels H s).length :=
      List.countP_le_length
    rw [evenCost, if_pos ordered]
    grind
  rw [sum_const_rat, List.length_range] at late
  rw [List.length_append, List.range_add, List.countP_append, Rat.natCast_add]
  have := Rat.natCast_le_natCast.2 early
  grind

/-- A vertex pays the largest loss at most once at each position. -/
theorem largest_loss_bound (sane : Sane H s) {largest : Rat} (most : ∀ p y, cost s p y ≤ largest) :
    Keeps H s S (S.length * largest) := by
  have one (plain : s.loss = none) : 1 ≤ largest := by simpa [cost, plain] using most 0 1
  have bound {v : List Nat} {f : Nat → Rat} (each : ∀ i, f i ≤ largest) :
      sumOver (List.range S.length) f ≤ S.length * largest + credit H s S v := by
    have total := sum_le_sum (l := List.range S.length) fun i _ => each i
    have := credit_nonneg sane (S := S) (v := v)
    rw [sum_const_rat, List.length_range] at total
    grind
  by_cases ordered : s.style = .ordered
  · have := one (sane.plain ordered)
    exact (keeps_iff_ranked sane ordered).2 ⟨fun _ => 0, fun v _ => cast_countP _ ▸ bound (by grind)⟩
  obtain ⟨y, mem⟩ := List.exists_mem_of_ne_nil _ sane.someLabel
  refine ⟨fun _ _ => surely y, fun _ _ => surely_isGuess sane mem, ?_, fun v possible => ?_⟩
  · cases style : s.style <;> simp only [HasStyle, style] <;> grind [surely]
  · rw [error, possible.1]
    refine bound fun i => ?_
    cases loss : s.loss with
    | none => have := one loss; grind [risk, surely]
    | some table =>
      rw [risk, if_pos (by simp [loss]), sum_congr (g := fun z => if y = z then cost s z (v.getD i 0) else 0)
        (by grind [surely]), sum_single nodup_labels mem]
      exact most ..

end Oigsat
