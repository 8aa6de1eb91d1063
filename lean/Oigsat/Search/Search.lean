import Oigsat.Basic.Group
import Oigsat.Sample.Evidence
import Oigsat.Search.Alike
import Oigsat.Theory.Rows
/-! What a tree has to show, and why that bounds every sample. -/
namespace Oigsat

/-- A tree selects among the `copies` of its `points`. Point `x` has `count x` labels. -/
structure Search (H : Class) (s : Setting) extends Context H s where
  kind : TreeKind
  n : Nat
  α : Rat
  points : List Nat
  copies : Nat → Nat
  count : Nat → Nat
  allows : s.Allows α
  counts : Counts H count
  sorted : points.Pairwise fun x y => count y ≤ count x
  mem : ∀ x, x ∈ points ↔ 0 < copies x
  realizable : kind = .upTo → s.agnostic = false
  twins : ∃ first : Nat → Nat, (∀ x < H.points.length, Alike H s id x (first x) ∧ first x ∈ points) ∧
    (kind = .distinct → ∀ z, (List.range H.points.length).countP (first · = z) ≤ copies z) ∧
    (kind = .repeats → s.agnostic → ∀ z ∈ points, n ≤ copies z)

variable {H : Class} {s : Setting}

/-- The labels that a point has. -/
def Context.used (c : Context H s) (x : Nat) : List Nat :=
  let column := c.column x
  let seen := Nat.fold c.size (fun h _ seen => seen.setIfInBounds (column.getD h 0) true) (Array.replicate H.labels.length false)
  (List.range seen.size).filter (seen.getD · false)

theorem Context.mem_used (c : Context H s) {h : Nat} (row : h < c.size) (x : Nat) : H.label h x ∈ c.used x := by
  simp only [Context.used, Context.column, c.copied, List.mem_filter, List.mem_range]
  generalize c.size = n at row
  have size (n : Nat) : (Nat.fold n (fun h _ seen => seen.setIfInBounds (H.label h x) true) (Array.replicate H.labels.length false)).size =
      H.labels.length := by induction n <;> simp [*]
  refine ⟨(size n).symm ▸ c.known h x, ?_⟩
  induction row with
  | refl => simp [size, c.known h x]
  | @step m _ ih =>
    rw [Nat.fold_succ, Array.getD_eq_getD_getElem?, Array.getElem?_setIfInBounds]
    split
    · simp [size, c.known m x]
    · simpa using ih

def Context.counts (c : Context H s) : { count : Nat → Nat // Counts H count } :=
  let table := tabulate H.points.length fun x => (c.used x).length
  let K := H.labels.length
  ⟨(table.getD · K), fun x => by
    simp only [table, getD_tabulate]
    split
    · exact ⟨c.used x, rfl, fun h row => c.mem_used (c.size_eq ▸ row) x⟩
    · exact ⟨List.range K, List.length_range, fun h _ => List.mem_range.2 (c.known ..)⟩⟩

def Search.of (c : Context H s) (kind : TreeKind) (n : Nat) (α : Rat) (twins : Bool) : Attempt (Search H s) := do
  let ⟨allows⟩ ← require (s.Allows α) "alpha must be whole here"
  let ⟨realizable⟩ ← require (kind = .upTo → s.agnostic = false) "the tree is of no known kind"
  let all := List.range H.points.length
  let patterns := if twins then c.patterns else #[]
  let firsts := firstPoints patterns
  let table := patterns.map (firsts.getD · 0)
  let first (x : Nat) := table.getD x x
  let ⟨alike⟩ ← checkEach (fun x => if own : first x = x then
    pure ⟨own.symm ▸ ⟨id, ⟨by simp, by simp, by simp⟩, by simp⟩⟩ else c.checkAlike id x (first x)) all
  let groups := buckets first all
  let copies (z : Nat) :=
    let size := (groups.lookup z).length
    if kind = .distinct ∨ size = 0 then size else if s.agnostic then max n 1 else 1
  let ⟨count, counts⟩ := c.counts
  let points := heaviestFirst count (distinct (all.map first))
  have mem (z : Nat) : z ∈ points ↔ 0 < (all.filter (first · = z)).length := by
    simp only [points, heaviestFirst, List.mem_mergeSort, mem_distinct, List.mem_map, List.length_filter_pos_iff,
      decide_eq_true_eq]
  return { c with
    kind, n, α, points, copies, count, allows, counts, realizable
    sorted := sorted_heaviestFirst ..
    mem := fun z => by
      simp only [mem, copies, groups, lookup_buckets]
      split
      · rfl
      · split <;> omega
    twins := ⟨first, fun x inside => ⟨alike x (List.mem_range.2 inside),
        (mem _).2 (List.length_filter_pos_iff.2 ⟨x, List.mem_range.2 inside, decide_eq_true rfl⟩)⟩,
      fun distinct z => by
        simp only [copies, groups, lookup_buckets, distinct, true_or, if_true, List.countP_eq_length_filter]
        exact Nat.le_refl _,
      fun repeats agnostic z hz => by
        simp only [copies, groups, lookup_buckets, repeats, agnostic, Nat.ne_of_gt ((mem z).1 hz), reduceCtorEq,
          or_self, if_false, if_true]
        omega⟩ }

namespace Search
variable (t : Search H s) {M N : List Nat}

abbrev HasFillers : Prop := t.kind = .repeats ∧ s.agnostic = false

def Fits (M : List Nat) : Prop := ∀ x, M.count x ≤ t.copies x

/-- `α` suffices for the samples that the selection `M` stands for: itself, or itself and a filler. -/
structure Good (M : List Nat) : Prop where
  alone : M.length = t.n ∨ t.kind = .upTo ∧ M.length ≤ t.n → Keeps H s M t.α
  filled : t.HasFillers → M.length + 2 ≤ t.n → ∀ x ∈ t.points, x ∉ M → Keeps H s (M ++ [x, x]) t.α

variable {t}

theorem Fits.subset (fits : t.Fits M) : M ⊆ t.points :=
  fun x mem => (t.mem x).2 (Nat.lt_of_lt_of_le (List.count_pos_iff.2 mem) (fits x))

theorem Good.perm (good : t.Good N) (perm : M.Perm N) : t.Good M :=
  ⟨fun size => (good.alone (perm.length_eq ▸ size)).perm t.sane perm, fun fillers room x point other =>
    (good.filled fillers (perm.length_eq ▸ room) x point (mt perm.mem_iff.2 other)).perm t.sane (perm.append_right _)⟩

theorem good_of_keeps (keeps : M.length ≤ t.n → (s.agnostic → M.length = t.n) → Keeps H s M t.α) : t.Good M := by
  refine ⟨fun size => keeps (by omega) fun agnostic => size.resolve_right fun upTo => ?_, fun fillers room x _ _ => ?_⟩
  · simp [t.realizable upTo.1] at agnostic
  · refine (keeps (by omega) (by simp [fillers.2])).subgraph t.sane fillers.2 ⟨by simp +contextual, fun z _ => ?_⟩
    by_cases own : x = z <;> simp [own]

variable (t) in
def serves (n : Nat) (upTo distinct : Bool) : Bool :=
  match t.kind with
  | .upTo => min n t.points.length ≤ t.n
  | .distinct => !upTo && distinct && n = t.n
  | .repeats => !upTo && !distinct && (n = t.n || !s.agnostic && t.points.length < min n t.n)

/-- Which samples matter. -/
theorem suffices_of_good (good : ∀ M, t.Fits M → t.Good M) {n : Nat} {upTo distinct : Bool}
    (serves : t.serves n upTo distinct) : Suffices H s (.all n upTo distinct) t.α := by
  refine ⟨t.allows.1, fun sample ⟨inside, size, nodup⟩ => ?_⟩
  obtain ⟨first, alike, enough, plenty⟩ := t.twins
  refine Keeps.map (image := first) (other := id) ?_ t.sane (by simp) fun x mem => (alike x (inside x mem)).1
  have known : sample.map first ⊆ t.points := List.forall_mem_map.2 fun x mem => (alike x (inside x mem)).2
  have few (own : t.kind = .distinct) (apart : sample.Nodup) : t.Fits (sample.map first) := fun z => by
    refine Nat.le_trans ?_ (enough own z)
    rw [List.count_eq_countP, List.countP_map, countP_eq_sum, countP_eq_sum]
    simpa using sum_le_of_subset (f := fun x => if first x = z then 1 else 0) apart
      (fun x mem => List.mem_range.2 (inside x mem)) (by simp)
  rw [← List.length_map first] at size
  generalize sample.map first = S at known size few
  let once := S.filter (S.count · = 1)
  have mem (x : Nat) : x ∈ once ↔ S.count x = 1 := by
    simp only [once, List.mem_filter, decide_eq_true_eq, ← List.count_pos_iff (l := S)]; omega
  have counted (x : Nat) : once.count x = if S.count x = 1 then 1 else 0 := by
    rw [(nodup_once S).count]; exact ite_congr (propext (mem x)) (fun _ => rfl) fun _ => rfl
  have part : once ⊆ S := fun x hx => (List.mem_filter.1 hx).1
  have fits : t.Fits once := fun x => by
    rw [counted]
    split
    · exact (t.mem x).1 (known (part ((mem x).2 ‹_›)))
    · exact Nat.zero_le _
  have subgraph : Subgraph S once := ⟨part, fun x _ single => by simp [counted, single]⟩
  have short : once.length ≤ S.length := List.length_filter_le ..
  have narrow : once.length ≤ t.points.length := (nodup_once S).length_le_of_subset fits.subset
  cases kind : t.kind <;> simp only [Search.serves, kind] at serves
  case upTo =>
    exact ((good _ fits).alone (.inr ⟨kind, by split at size <;> simp at serves <;> omega⟩)).subgraph t.sane
      (t.realizable kind) subgraph
  case distinct =>
    simp at serves
    exact (good _ (few kind (nodup serves.1.2))).alone (.inl (by simpa [serves] using size))
  simp at serves
  simp only [serves.1.1, Bool.false_eq_true, if_false] at size
  cases agnostic : s.agnostic
  case true =>
    have length : S.length = t.n := by simpa [agnostic, size] using serves.2
    refine (good S fun x => ?_).alone (.inl length)
    by_cases has : x ∈ S
    · exact Nat.le_trans (length ▸ List.count_le_length) (plenty kind agnostic x (known has))
    · simp [List.count_eq_zero.2 has]
  by_cases single : ∀ x ∈ S, S.count x = 1
  · have : once.length = S.length := congrArg _ (List.filter_eq_self.2 (by simpa using single))
    exact ((good _ fits).alone (.inl (by omega))).subgraph t.sane agnostic subgraph
  · obtain ⟨x, has, several⟩ : ∃ x ∈ S, S.count x ≠ 1 := by simpa using single
    have other := mt (mem x).1 several
    have narrow := (List.nodup_cons.2 ⟨other, nodup_once S⟩).length_le_of_subset
      (List.cons_subset.2 ⟨known has, fits.subset⟩)
    have short : once.length + S.count x ≤ S.length := by
      rw [List.length_eq_countP_add_countP (S.count · = 1) (l := S), List.countP_eq_length_filter]
      exact Nat.add_le_add_left (List.countP_mono_left (by simp +contextual [several])) _
    have := List.count_pos_iff.2 has
    change once.length + 1 ≤ _ at narrow
    refine ((good _ fits).filled ⟨kind, agnostic⟩ (by omega) x (known has) other).subgraph t.sane agnostic
      ⟨List.append_subset.2 ⟨part, by simpa⟩, fun z _ one => ?_⟩
    have : x ≠ z := fun eq => several (eq ▸ one)
    simp [counted, one, this]

end Search
end Oigsat
