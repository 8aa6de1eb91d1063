import Oigsat.Theory.Embedding
/-! Which samples matter: their order does not, repeated points hold no edge, and duplicate points and
automorphisms only rename labels. -/
namespace Oigsat
variable {H : Class} {s : Setting} {S T : List Nat} {α : Rat}

/-- `T` has the chosen `positions` of `S`, and each position that the others do not settle once. -/
theorem keeps_of_selection (sane : Sane H s) {positions : List Nat}
    (inside : ∀ i ∈ positions, i < S.length) (selects : positions.map (S.getD · 0) = T)
    (all : s.agnostic → positions.Perm (List.range S.length))
    (settled : ∀ i < S.length, positions.count i ≠ 1 → ∀ v w, Possible H s S v → Possible H s S w →
      v.eraseIdx i = w.eraseIdx i → v.getD i 0 = w.getD i 0)
    (keeps : Keeps H s T α) : Keeps H s S α := by
  subst selects
  have says (h : Nat) : H.says (positions.map (S.getD · 0)) h = positions.map ((H.says S h).getD · 0) := by
    rw [Class.says, List.map_map]
    exact List.map_congr_left fun i hi => (getD_says (inside i hi)).symm
  have found {i : Nat} (once : positions.count i == 1) :
      positions.idxOf i < positions.length ∧ positions.getD (positions.idxOf i) 0 = i := by
    have : i ∈ positions := List.count_pos_iff.1 (by grind)
    have lt := List.idxOf_lt_length_of_mem this
    exact ⟨lt, by simp [lt]⟩
  refine Embedding.keeps (T := positions.map (S.getD · 0)) {
    image := fun v => positions.map (v.getD · 0)
    isOpen := (positions.count · == 1)
    partner := (positions.idxOf ·)
    rename := fun _ y => y
    possible := fun v possible => ⟨by simp, ?_, ?_⟩
    credit := fun v possible => credit_le_credit sane fun agnostic h row => ⟨h, row, ?_⟩
    settled := fun i hi closed => settled i hi (by simpa using closed)
    inside := fun i _ once => by simpa using (found once).1
    injective := fun i j a b eq => by rw [← (found a).2, ← (found b).2, eq]
    edge := fun i _ once v w a b eq => ?_
    label := fun i _ once v _ => by rw [getD_map _ (found once).1 0, (found once).2]
    renames := fun _ => ⟨by simp, by simp, by simp⟩ } sane keeps
  · exact List.forall_mem_map.2 fun i hi => possible.label_mem (inside i hi)
  · refine possible.2.2.imp_right fun fit => ?_
    obtain ⟨h, row, rfl⟩ := mem_fits.1 fit
    exact mem_fits.2 ⟨h, row, says h⟩
  · rw [says, pays, List.zip_map', sum_map, sum_perm _ (all agnostic), pays_eq (by simp [possible.1]), possible.1]
    exact Rat.le_refl
  · rw [eraseIdx_map, eraseIdx_map, ← List.erase_eq_eraseIdx_of_idxOf rfl]
    refine List.map_congr_left fun j hj => (eraseIdx_eq_iff (a.1.trans b.1.symm)).1 eq j ?_
    have := List.count_pos_iff.2 hj
    grind

theorem exists_perm_of_map {ι : Type} [DecidableEq ι] {l : List ι} {f : ι → Nat} (perm : (l.map f).Perm T) :
    ∃ other : List ι, other.Perm l ∧ other.map f = T := by
  induction T generalizing l with
  | nil => exact ⟨l, .refl _, perm.eq_nil⟩
  | cons y T ih =>
    obtain ⟨x, hx, rfl⟩ := List.mem_map.1 (perm.symm.subset List.mem_cons_self)
    have first := List.perm_cons_erase hx
    obtain ⟨other, rest, eq⟩ := ih ((first.map f).symm.trans perm).cons_inv
    exact ⟨x :: other, (rest.cons x).trans first.symm, by simp [eq]⟩

/-- The order of a sample does not matter. -/
theorem Keeps.perm (keeps : Keeps H s T α) (sane : Sane H s) (perm : S.Perm T) : Keeps H s S α := by
  obtain ⟨positions, all, selects⟩ :=
    exists_perm_of_map (l := List.range S.length) (f := (S.getD · 0)) (T := T) (by rwa [map_getD_range])
  refine keeps_of_selection sane (fun i hi => List.mem_range.1 (all.subset hi)) selects (fun _ => all)
    (fun i hi other => absurd ?_ other) keeps
  simp [all.count_eq, hi]

/-- `S` has the points of `T`, and repeats all that `T` does not have just once. -/
def Subgraph (S T : List Nat) : Prop := (∀ x ∈ T, x ∈ S) ∧ ∀ x ∈ S, S.count x = 1 → T.count x = 1

instance : Decidable (Subgraph S T) := by unfold Subgraph; infer_instance

/-- In the realizable setting no edge lies at a repeated point. -/
theorem Keeps.subgraph (keeps : Keeps H s T α) (sane : Sane H s) (realizable : s.agnostic = false)
    (subgraph : Subgraph S T) : Keeps H s S α := by
  have found {x : Nat} (mem : x ∈ S) : S.idxOf x < S.length ∧ S.getD (S.idxOf x) 0 = x := by
    have lt := List.idxOf_lt_length_of_mem mem
    exact ⟨lt, by simp [lt]⟩
  refine keeps_of_selection sane (positions := T.map (S.idxOf ·))
    (List.forall_mem_map.2 fun x hx => (found (subgraph.1 x hx)).1) ?_ (by simp [realizable]) ?_ keeps
  · rw [List.map_map]
    exact (List.map_congr_left fun x hx => (found (subgraph.1 x hx)).2).trans (List.map_id _)
  · intro i inside several v w a b edge
    obtain ⟨h, _, rfl⟩ := a.row realizable
    obtain ⟨g, _, rfl⟩ := b.row realizable
    rw [getD_says inside, getD_says inside]
    rw [Class.says, Class.says, eraseIdx_map, eraseIdx_map, List.map_inj_left] at edge
    refine edge _ (Classical.byContradiction fun absent => several ?_)
    have mem := getD_mem inside 0
    have once : S.count (S.getD i 0) = 1 := by
      have := (eraseIdx_perm_erase inside 0).count_eq (S.getD i 0)
      rw [List.count_eq_zero.2 absent, List.count_erase_self] at this
      have := List.count_pos_iff.2 mem
      omega
    have first : S.idxOf (S.getD i 0) = i := Classical.byContradiction fun other =>
      absent (List.mem_eraseIdx_iff_getElem.2 ⟨_, (found mem).1, other, by simp⟩)
    rw [← subgraph.2 _ mem once, List.count_eq_countP, List.count_eq_countP, List.countP_map]
    refine List.countP_congr fun x hx => ?_
    have := (found (subgraph.1 x hx)).2
    simp only [Function.comp, beq_iff_eq]
    exact ⟨fun eq => by rw [← eq, this], fun eq => by rw [eq, first]⟩

theorem keeps_nil (sane : Sane H s) (nonneg : 0 ≤ α) : Keeps H s [] α := by
  have bound (v : List Nat) : 0 ≤ α + credit H s [] v := Rat.add_nonneg nonneg (credit_nonneg sane)
  obtain ⟨y, mem⟩ := List.exists_mem_of_ne_nil _ sane.someLabel
  refine ⟨fun _ _ => surely y, fun _ _ => surely_isGuess sane mem, ?_, fun v possible => ?_⟩
  · cases style : s.style <;> simp [HasStyle, style]
    grind [surely]
  · simpa [error, possible.1] using bound v

variable (H s) in
/-- Up to a renaming, point `z` labels row `other h` as `x` labels `h`. -/
def Alike (other : Nat → Nat) (x z : Nat) : Prop :=
  ∃ rename, Renaming H s rename ∧
    ∀ h < H.rows.length, H.label h x ∈ labels H s → H.label (other h) z = rename (H.label h x)

/-- Duplicate points and automorphisms: a sample is no harder than its image. -/
theorem Keeps.map {image other : Nat → Nat} (keeps : Keeps H s (S.map image) α) (sane : Sane H s)
    (rows : ∀ h < H.rows.length, other h < H.rows.length) (alike : ∀ x ∈ S, Alike H s other x (image x)) :
    Keeps H s S α := by
  have (i : Nat) : ∃ rename, Renaming H s rename ∧ (i < S.length → ∀ h < H.rows.length,
      (H.says S h).getD i 0 ∈ labels H s →
        (H.says (S.map image) (other h)).getD i 0 = rename ((H.says S h).getD i 0)) := by
    by_cases inside : i < S.length
    · obtain ⟨rename, renames, agrees⟩ := alike _ (getD_mem inside 0)
      refine ⟨rename, renames, fun _ => ?_⟩
      simpa only [getD_says inside, getD_says (S := S.map image) (by simpa using inside),
        getD_map image inside 0] using agrees
    · exact ⟨id, ⟨by simp, by simp, by simp⟩, by simp [inside]⟩
  obtain ⟨rename, spec⟩ := Classical.axiomOfChoice this
  let renamed (v : List Nat) := (List.range S.length).map fun i => rename i (v.getD i 0)
  have label (v : List Nat) {i : Nat} (inside : i < S.length) :
      (renamed v).getD i 0 = rename i (v.getD i 0) := by simp [renamed, inside]
  refine Embedding.keeps (T := S.map image) {
    image := renamed, isOpen := fun _ => true, partner := id, rename
    possible := fun v possible => ⟨by simp [renamed], ?_, ?_⟩
    credit := fun v possible => credit_le_credit sane fun _ h row => ⟨other h, rows h row, ?_⟩
    settled := by simp, inside := by simp, injective := by simp
    edge := fun i _ _ v w a b eq => ?_
    label := fun i inside _ v _ => label v inside
    renames := fun i => (spec i).1 } sane keeps
  · exact List.forall_mem_map.2 fun i hi => (spec i).1.into _ (possible.label_mem (List.mem_range.1 hi))
  · refine possible.2.2.imp_right fun fit => ?_
    obtain ⟨h, row, rfl⟩ := mem_fits.1 fit
    refine mem_fits.2 ⟨other h, rows h row, ext_getD (by simp [renamed]) fun i hi => ?_⟩
    have inside : i < S.length := by simpa using hi
    rw [label _ inside, (spec i).2 inside h row (possible.label_mem inside)]
  · rw [pays_eq (by simp [renamed]), pays_eq (by simp [possible.1]), possible.1,
      show (renamed v).length = S.length by simp [renamed]]
    refine sum_le_sum fun i hi => ?_
    have inside := List.mem_range.1 hi
    have agrees := (spec i).2 inside h row
    rw [label _ inside]
    cases loss : s.loss with
    | none =>
      have := possible.label_mem inside
      simp only [cost, loss]
      grind
    | some table =>
      have has : s.loss.isSome := by simp [loss]
      rw [agrees (mem_labels.2 ⟨getD_says inside ▸ sane.label_lt .., by simp [(sane.loss has).2]⟩),
        (spec i).1.fixed has, (spec i).1.fixed has]
      exact Rat.le_refl
  · refine (eraseIdx_eq_iff (by simp [renamed])).2 fun j other => ?_
    by_cases inside : j < S.length
    · rw [label _ inside, label _ inside, (eraseIdx_eq_iff (a.1.trans b.1.symm)).1 eq j other]
    · simp [renamed, inside]

/-- Pairs of labels that match one to one extend to a renaming. -/
theorem exists_renaming (plain : s.loss = none) (pairs : List (Nat × Nat))
    (known : ∀ p ∈ pairs, p.1 ∈ labels H s ∧ p.2 ∈ labels H s)
    (matching : ∀ p ∈ pairs, ∀ q ∈ pairs, p.1 = q.1 ↔ p.2 = q.2) :
    ∃ rename, Renaming H s rename ∧ ∀ p ∈ pairs, rename p.1 = p.2 := by
  induction pairs with
  | nil => exact ⟨id, ⟨by simp, by simp, by simp⟩, by simp⟩
  | cons p pairs ih =>
    obtain ⟨rename, ⟨into, injective, _⟩, agrees⟩ := ih (fun q hq => known q (by simp [hq]))
      fun q hq r hr => matching q (by simp [hq]) r (by simp [hr])
    have := known p (by simp)
    refine ⟨fun y => if y = p.1 then p.2 else if rename y = p.2 then rename p.1 else rename y,
      ⟨by grind, by grind, by simp [plain]⟩, fun q hq => ?_⟩
    have := matching q hq p (by simp)
    have := agrees q
    grind

end Oigsat
