import Oigsat.Theory.Orders
/-! In the realizable setting a vertex may go by a row, and an edge by a point. -/
namespace Oigsat
variable (H : Class) (s : Setting) (S : List Nat)

/-- The key of the edges at point `x`. -/
def Class.off (x h : Nat) : List Nat := H.says (S.erase x) h

/-- Rows that stand for different vertices. -/
structure Vertices (U : List Nat) : Prop where
  nodup : U.Nodup
  apart : ∀ h ∈ U, ∀ g ∈ U, (∀ x ∈ S, H.label h x = H.label g x) → h = g
  row : ∀ h ∈ U, h < H.rows.length
  defined : ∀ h ∈ U, ∀ x ∈ S, H.label h x ∈ labels H s

/-- Every row agrees with one of these on the points, which is no later. -/
def Represents (live : List Nat) : Prop :=
  ∀ h < H.rows.length, ∃ g ∈ live, g ≤ h ∧ ∀ x ∈ S, H.label g x = H.label h x

/-- Point `x` has at most `count x` labels. -/
def Counts (count : Nat → Nat) : Prop :=
  ∀ x, ∃ used : List Nat, used.length = count x ∧ ∀ h < H.rows.length, H.label h x ∈ used

variable {H s S} {U live : List Nat} {α : Rat} {k h g x : Nat}

theorem off_eq_iff : H.off S x h = H.off S x g ↔ ∀ z ∈ S.erase x, H.label h z = H.label g z := says_eq_iff

theorem label_eq_of_off (eq : H.off S x h = H.off S x g) {z : Nat} (mem : z ∈ S) (other : z ≠ x) :
    H.label h z = H.label g z :=
  off_eq_iff.1 eq z ((List.mem_erase_of_ne other).2 mem)

theorem Vertices.filter (vertices : Vertices H s S U) (p : Nat → Bool) : Vertices H s S (U.filter p) :=
  have sub {h} (mem : h ∈ U.filter p) := (List.mem_filter.1 mem).1
  ⟨nodup_filter p vertices.nodup, fun h a g b => vertices.apart h (sub a) g (sub b),
    fun h a => vertices.row h (sub a), fun h a => vertices.defined h (sub a)⟩

theorem Vertices.separates (vertices : Vertices H s S U) (x : Nat) : Separates (H.off S x) (H.label · x) U :=
  ⟨vertices.nodup, fun h a g b edge label => vertices.apart h a g b fun z mem =>
    if own : z = x then own ▸ label else label_eq_of_off edge mem own⟩

theorem Vertices.repeated (vertices : Vertices H s S U) (several : 1 < S.count x) :
    Separates (H.off S x) (fun _ => ()) U :=
  ⟨vertices.nodup, fun h a g b edge _ => (vertices.separates x).2 h a g b edge
    (off_eq_iff.1 edge x (List.count_pos_iff.1 (by rw [List.count_erase_self]; omega)))⟩

theorem Represents.mono {T : List Nat} (represents : Represents H S live) (subset : T ⊆ S) :
    Represents H T live := fun h row =>
  have ⟨g, mem, earlier, agrees⟩ := represents h row
  ⟨g, mem, earlier, fun x hx => agrees x (subset hx)⟩

theorem Represents.lift (represents : Represents H S live) {V : List (List Nat)} (nodup : V.Nodup)
    (fit : ∀ v ∈ V, v ∈ fits H S ∧ ∀ y ∈ v, y ∈ labels H s) :
    ∃ U, U ⊆ live ∧ Vertices H s S U ∧ U.map (H.says S) = V := by
  obtain ⟨U, rows, rfl⟩ : ∃ U : List Nat, (∀ h ∈ U, h ∈ live ∧ h < H.rows.length) ∧ U.map (H.says S) = V := by
    clear nodup
    induction V with
    | nil => exact ⟨[], by simp⟩
    | cons v V ih =>
      obtain ⟨U, rows, eq⟩ := ih fun w hw => fit w (by simp [hw])
      obtain ⟨h, row, rfl⟩ := mem_fits.1 (fit v (by simp)).1
      obtain ⟨g, mem, earlier, agrees⟩ := represents h row
      exact ⟨g :: U, by grind, by simp [eq, says_eq_iff.2 agrees]⟩
  exact ⟨U, fun h hh => (rows h hh).1, ⟨nodup_of_map nodup,
    fun h a g b same => eq_of_nodup_map nodup a b (says_eq_iff.2 same), fun h hh => (rows h hh).2,
    fun h hh x hx => (fit _ (List.mem_map_of_mem hh)).2 _ (List.mem_map_of_mem hx)⟩, rfl⟩

theorem represents_all : Represents H S (List.range H.rows.length) :=
  fun h row => ⟨h, List.mem_range.2 row, Nat.le_refl _, by simp⟩

theorem same_edge {i : Nat} (inside : i < S.length) :
    (H.says S h).eraseIdx i = (H.says S g).eraseIdx i ↔ H.off S (S.getD i 0) h = H.off S (S.getD i 0) g := by
  simp only [Class.says, eraseIdx_map, off_eq_iff, List.map_inj_left, (eraseIdx_perm_erase inside 0).mem_iff]

theorem sum_positions {ν : Type} [Add ν] [Zero ν] (S : List Nat) (f : Nat → ν) :
    (∑ i ∈ List.range S.length, f (S.getD i 0)) = sumOver S f := by
  rw [← sum_map (S.getD · 0) f, map_getD_range]

theorem sparse_of_rows (realizable : s.agnostic = false) (represents : Represents H S live)
    (bound : ∀ U, U ⊆ live → Vertices H s S U →
      ((∑ x ∈ S, surplus s.listSize (H.off S x) U : Nat) : Rat) ≤ U.length * α) : Sparse H s S α := by
  intro V nodup possible
  obtain ⟨U, subset, vertices, rfl⟩ := represents.lift (s := s) nodup fun v hv =>
    ⟨mem_fits.2 ((possible v hv).row realizable), (possible v hv).2.1⟩
  have : excess s S (U.map (H.says S)) = ∑ x ∈ S, surplus s.listSize (H.off S x) U := by
    rw [← sum_positions S]
    exact sum_congr fun i hi => by
      rw [surplus_map]; exact surplus_congr fun _ _ _ _ => same_edge (List.mem_range.1 hi)
  simpa [this, credit_realizable realizable, Rat.add_zero] using bound U subset vertices

theorem coreless_of_rows (realizable : s.agnostic = false) (represents : Represents H S live)
    (bound : ∀ U, U ⊆ live → Vertices H s S U → U ≠ [] →
      ∃ h ∈ U, (S.countP fun x => crowded s.listSize (H.off S x) U h : Rat) ≤ α) : Coreless H s S α := by
  intro V nodup possible some
  obtain ⟨U, subset, vertices, rfl⟩ := represents.lift (s := s) nodup fun v hv =>
    ⟨mem_fits.2 ((possible v hv).row realizable), (possible v hv).2.1⟩
  obtain ⟨h, mem, low⟩ := bound U subset vertices (by simpa using some)
  have : margin s S (U.map (H.says S)) (H.says S h) = S.countP fun x => crowded s.listSize (H.off S x) U h := by
    rw [margin, countP_eq_sum, countP_eq_sum, ← sum_positions S]
    exact sum_congr fun i hi => by
      simp only [crowded, List.countP_map, Function.comp_def, same_edge (List.mem_range.1 hi)]
      rfl
  exact ⟨_, List.mem_map_of_mem mem, by simpa [this, credit_realizable realizable, Rat.add_zero] using low⟩

/-- Margins add up to the crowded vertices at each point. -/
theorem sum_margins (A U W : List Nat) :
    (∑ h ∈ W, A.countP fun x => crowded k (H.off S x) U h) = ∑ x ∈ A, W.countP (crowded k (H.off S x) U) := by
  simp only [countP_eq_sum]
  exact sum_comm ..

end Oigsat
