import Oigsat.Basic.Sum
/-! Facts about lists that the core library lacks. -/
namespace Oigsat
variable {ι κ : Type} {l m : List ι}

theorem nodup_eraseDups [BEq ι] [LawfulBEq ι] : ∀ l : List ι, l.eraseDups.Nodup
  | [] => by simp
  | x :: l => by
    have := List.length_filter_le (fun b => !b == x) l
    simp [List.eraseDups_cons, nodup_eraseDups (l.filter fun b => !b == x)]
termination_by l => l.length

theorem exists_keys (key : ι → κ) (l : List ι) :
    ∃ keys : List κ, keys.Nodup ∧ ∀ x ∈ l, key x ∈ keys := by
  classical
  exact ⟨_, nodup_eraseDups (l.map key), fun x hx => by simpa using ⟨x, hx, rfl⟩⟩

theorem nodup_map {f : ι → κ} (nodup : l.Nodup) (inj : ∀ x ∈ l, ∀ y ∈ l, f x = f y → x = y) :
    (l.map f).Nodup :=
  List.pairwise_map.2 (nodup.imp_of_mem fun hx hy ne eq => ne (inj _ hx _ hy eq))

theorem nodup_of_map {f : ι → κ} (nodup : (l.map f).Nodup) : l.Nodup :=
  (List.pairwise_map.1 nodup).imp (by grind)

theorem eq_of_nodup_map {f : ι → κ} (nodup : (l.map f).Nodup) {x y : ι} (hx : x ∈ l) (hy : y ∈ l)
    (eq : f x = f y) : x = y := by
  induction l <;> grind

theorem nodup_filter (p : ι → Bool) (nodup : l.Nodup) : (l.filter p).Nodup :=
  nodup.sublist List.filter_sublist

/-- The pigeonhole principle. -/
theorem length_le_of_injective {keys : List κ} (f : ι → κ) (nodup : l.Nodup)
    (into : ∀ x ∈ l, f x ∈ keys) (inj : ∀ x ∈ l, ∀ y ∈ l, f x = f y → x = y) :
    l.length ≤ keys.length := by
  simpa using (nodup_map nodup inj).length_le_of_subset (l₂ := keys) (by grind)

theorem length_le_one (nodup : l.Nodup) (same : ∀ x ∈ l, ∀ y ∈ l, x = y) : l.length ≤ 1 :=
  length_le_of_injective (keys := [()]) (fun _ => ()) nodup (by simp) fun x hx y hy _ => same x hx y hy

theorem exists_greatest (f : ι → Nat) (some : l ≠ []) : ∃ x ∈ l, ∀ y ∈ l, f y ≤ f x := by
  obtain ⟨x, hx, eq⟩ := List.mem_map.1 (List.max_mem (l := l.map f) (by simpa))
  exact ⟨x, hx, fun y hy => eq ▸ List.le_max_of_mem (List.mem_map_of_mem hy)⟩

theorem min?_spec (l : List Rat) (some : l ≠ []) : l.min?.getD 0 ∈ l ∧ ∀ b ∈ l, l.min?.getD 0 ≤ b := by
  obtain ⟨a, l, rfl⟩ := List.exists_cons_of_ne_nil some
  simp only [List.min?_cons', Option.getD_some]
  clear some
  induction l generalizing a with
  | nil => simp
  | cons b l ih =>
    have := ih (min a b)
    simp only [List.foldl_cons, List.mem_cons, forall_eq_or_imp] at this ⊢
    generalize l.foldl min (min a b) = least at this
    grind

theorem min?_eq_of_least {l : List Rat} {a : Rat} (mem : a ∈ l) (least : ∀ b ∈ l, a ≤ b) : l.min? = some a := by
  have spec := min?_spec l (List.ne_nil_of_mem mem)
  rw [← Rat.le_antisymm (spec.2 a mem) (least _ spec.1)]
  cases l with
  | nil => cases mem
  | cons => rfl

theorem exists_least (f : ι → Rat) (some : l ≠ []) : ∃ x ∈ l, ∀ y ∈ l, f x ≤ f y := by
  have spec := min?_spec (l.map f) (by simpa)
  obtain ⟨x, mem, eq⟩ := List.mem_map.1 spec.1
  exact ⟨x, mem, eq ▸ List.forall_mem_map.1 spec.2⟩

theorem getD_map (f : ι → κ) {i : Nat} (inside : i < l.length) (a : ι) (b : κ) :
    (l.map f).getD i b = f (l.getD i a) := by
  grind

theorem getD_mem {i : Nat} (inside : i < l.length) (a : ι) : l.getD i a ∈ l := by grind

theorem eraseIdx_map (f : ι → κ) (i : Nat) : (l.map f).eraseIdx i = (l.eraseIdx i).map f := by
  induction l generalizing i <;> cases i <;> simp [*]

theorem map_getD_range (l : List ι) (a : ι) : (List.range l.length).map (l.getD · a) = l := by
  apply List.ext_getElem <;> grind

theorem eraseIdx_perm_erase [BEq ι] [LawfulBEq ι] {i : Nat} (inside : i < l.length) (a : ι) :
    (l.eraseIdx i).Perm (l.erase (l.getD i a)) := by
  have : l.Perm (l.getD i a :: l.eraseIdx i) := by
    induction l generalizing i with
    | nil => simp at inside
    | cons x l ih =>
      cases i with
      | zero => simp
      | succ i => exact ((ih (by simpa using inside)).cons x).trans (.swap ..)
  simpa using (this.erase (l.getD i a)).symm

/-- Lists of one length agree without position `i` just if they agree at all other positions. -/
theorem eraseIdx_eq_iff {v w : List Nat} {i : Nat} (length : v.length = w.length) :
    v.eraseIdx i = w.eraseIdx i ↔ ∀ j, j ≠ i → v.getD j 0 = w.getD j 0 := by
  constructor
  · intro eq j ne
    have := congrArg (·[if j < i then j else j - 1]?) eq
    grind
  · intro same
    apply List.ext_getElem (by grind)
    intro j _ _
    have := same (if j < i then j else j + 1)
    grind

theorem ext_getD {v w : List Nat} (length : v.length = w.length)
    (same : ∀ j < v.length, v.getD j 0 = w.getD j 0) : v = w :=
  List.ext_getElem length fun j hv _ => by have := same j hv; grind

theorem eq_set_of_eraseIdx {v w : List Nat} {i : Nat} (length : v.length = w.length)
    (eq : v.eraseIdx i = w.eraseIdx i) : v = w.set i (v.getD i 0) := by
  refine ext_getD (by simpa) fun j _ => ?_
  have := (eraseIdx_eq_iff length).1 eq j
  grind

theorem eq_of_eraseIdx {v w : List Nat} {i : Nat} (length : v.length = w.length)
    (eq : v.eraseIdx i = w.eraseIdx i) (label : v.getD i 0 = w.getD i 0) : v = w := by
  refine ext_getD length fun j _ => ?_
  have := (eraseIdx_eq_iff length).1 eq j
  grind

theorem insertIdx_eraseIdx {v : List Nat} {i : Nat} (inside : i < v.length) (y : Nat) :
    (v.eraseIdx i).insertIdx i y = v.set i y := by
  induction v generalizing i <;> cases i <;> simp_all

theorem set_getD (v : List Nat) (i : Nat) : v.set i (v.getD i 0) = v := by
  apply List.ext_getElem <;> grind

theorem nodup_once (l : List Nat) : (l.filter (l.count · = 1)).Nodup :=
  List.nodup_iff_count.2 fun x => by
    by_cases once : l.count x = 1
    · exact once ▸ List.filter_sublist.count_le x
    · rw [List.count_eq_zero.2 (by simp [once])]; omega

/-- Of all choices of up to `room` items, the heaviest first give the largest sum or product. -/
theorem fold_le_top {op : Nat → Nat → Nat} {weight : Nat → Nat} {start room : Nat} {some all : List Nat}
    (swap : ∀ a b z, op a (op b z) = op b (op a z))
    (mono : ∀ {a b y z}, a ≤ b → y ≤ z → op a y ≤ op b z) (grows : ∀ x z, z ≤ op (weight x) z)
    (sorted : all.Pairwise fun x y => weight y ≤ weight x)
    (nodup : some.Nodup) (subset : some ⊆ all) (few : some.length ≤ room) :
    some.foldr (fun x => op (weight x)) start ≤ (all.take room).foldr (fun x => op (weight x)) start := by
  induction all generalizing some room with
  | nil => simp [List.subset_nil.1 subset]
  | cons top all ih =>
    rw [List.pairwise_cons] at sorted
    by_cases none : some = []
    · subst none
      induction (top :: all).take room with
      | nil => simp
      | cons x _ ih => exact Nat.le_trans ih (grows ..)
    obtain ⟨x, mem, lighter, rest⟩ : ∃ x ∈ some, weight x ≤ weight top ∧ top ∉ some.erase x := by
      by_cases has : top ∈ some
      · exact ⟨top, has, Nat.le_refl _, nodup.not_mem_erase⟩
      · obtain ⟨x, mem⟩ := List.exists_mem_of_ne_nil _ none
        exact ⟨x, mem, sorted.1 x (by grind), fun h => has (List.mem_of_mem_erase h)⟩
    obtain ⟨room, rfl⟩ : ∃ r, room = r + 1 := ⟨room - 1, by have := List.length_pos_of_mem mem; omega⟩
    rw [(List.perm_cons_erase mem).foldr_eq' (f := fun x => op (weight x)) fun _ _ _ _ _ => swap ..]
    exact mono lighter (ih sorted.2 (nodup.erase x)
      (fun y hy => by have := subset (List.mem_of_mem_erase hy); grind) (by grind))

theorem sum_le_top {weight : Nat → Nat} {room : Nat} {some all : List Nat}
    (sorted : all.Pairwise fun x y => weight y ≤ weight x)
    (nodup : some.Nodup) (subset : some ⊆ all) (few : some.length ≤ room) :
    sumOver some weight ≤ sumOver (all.take room) weight := by
  have eq (l : List Nat) : sumOver l weight = l.foldr (fun x z => weight x + z) 0 := by
    induction l <;> simp [*]
  rw [eq, eq]
  exact fold_le_top (op := (· + ·)) (by omega) (by omega) (by omega) sorted nodup subset few

/-- The same as `filter`, but it copies nothing if all pass. -/
@[inline] def keep (p : ι → Bool) (l : List ι) : List ι := if l.all p then l else l.filter p

@[simp] theorem keep_eq (p : ι → Bool) : keep p l = l.filter p := by
  unfold keep
  split
  · exact (List.filter_eq_self.2 (List.all_eq_true.1 ‹_›)).symm
  · rfl

@[inline] def tabulate (n : Nat) (f : Nat → ι) : Array ι := (Array.range n).map f

theorem getD_tabulate (n : Nat) (f : Nat → ι) (i : Nat) (a : ι) :
    (tabulate n f).getD i a = if i < n then f i else a := by
  by_cases inside : i < n <;> simp [tabulate, inside]

def heaviestFirst (weight : Nat → Nat) (l : List Nat) : List Nat := l.mergeSort fun x y => weight y ≤ weight x

theorem sorted_heaviestFirst (weight : Nat → Nat) (l : List Nat) :
    (heaviestFirst weight l).Pairwise fun x y => weight y ≤ weight x := by
  simpa [heaviestFirst] using List.pairwise_mergeSort (le := fun x y => weight y ≤ weight x)
    (by simp; omega) (by simp; omega) l

/-- The largest sum of `room` of the weights. Each is computed once. -/
def topSum (weight : Nat → Nat) (room : Nat) (all : List Nat) : Nat :=
  sumOver (((all.map weight).mergeSort fun a b => b ≤ a).take room) id

theorem sum_le_topSum {weight : Nat → Nat} {room : Nat} {some all : List Nat}
    (nodup : some.Nodup) (subset : some ⊆ all) (few : some.length ≤ room) :
    sumOver some weight ≤ topSum weight room all := by
  rw [topSum, ← List.map_mergeSort (r := fun x y => weight y ≤ weight x) (by simp), ← List.map_take, sum_map]
  exact sum_le_top (sorted_heaviestFirst weight all) nodup (fun x hx => List.mem_mergeSort.2 (subset hx)) few

/-- All lists of `n` letters, in lexicographic order. -/
def words (letters : List Nat) : Nat → List (List Nat)
  | 0 => [[]]
  | n + 1 => let rest := words letters n; letters.flatMap fun y => rest.map (y :: ·)

theorem mem_words {letters v : List Nat} {n : Nat} :
    v ∈ words letters n ↔ v.length = n ∧ ∀ y ∈ v, y ∈ letters := by
  induction n generalizing v <;> cases v <;> simp [words, *] <;> grind

theorem nodup_words {letters : List Nat} (nodup : letters.Nodup) (n : Nat) : (words letters n).Nodup := by
  induction n with
  | zero => simp [words]
  | succ n ih =>
    refine List.pairwise_flatMap.2 ⟨fun y _ => nodup_map ih (by simp), nodup.imp fun differ => ?_⟩
    simp only [List.forall_mem_map]
    exact fun _ _ _ _ eq => differ (List.cons.inj eq).1

theorem sum_words {ν : Type} [Add ν] [Mul ν] [Zero ν] [LE ν] [Amount ν] (letters : List Nat) (n : Nat)
    (f : List Nat → ν) :
    sumOver (words letters (n + 1)) f = ∑ y ∈ letters, ∑ v ∈ words letters n, f (y :: v) := by
  simp [words, sum_flatMap]

theorem length_words (letters : List Nat) (n : Nat) : (words letters n).length = letters.length ^ n := by
  induction n with
  | zero => rfl
  | succ n ih => simpa [ih, Nat.pow_succ'] using sum_words letters n fun _ => (1 : Nat)

end Oigsat
