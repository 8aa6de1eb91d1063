import Oigsat.Basic.Lists
/-! The positions of an array, chained by their keys. It allocates four arrays and nothing else. -/
namespace Oigsat
variable {ι κ : Type} [DecidableEq κ] [Hashable κ]

/-- A number below twice the size. It is opaque, so that Lean's kernel never tries to compute it. -/
@[inline] opaque scatter (hash size : UInt64) : UInt64 := (((hash * 0x9E3779B97F4A7C15) >>> 32) * size) >>> 31

/-- The slot of a hash table that holds a position with this key, or is free. No proof depends on it. -/
@[inline] def probe (keys : Array κ) (table : Array Nat) (key : κ) : Nat :=
  let rec @[specialize] from_ (slot : Nat) : Nat :=
    if inside : slot < table.size then
      if held : table[slot] < keys.size then if keys[table[slot]] = key then slot else from_ (slot + 1) else slot
    else slot
  from_ (scatter (hash key) keys.size.toUInt64).toNat

@[specialize] def hashTable (keys : Array κ) : Array Nat :=
  Nat.foldRev keys.size (fun i _ table => table.setIfInBounds (probe keys table keys[i]) i) (.replicate (2 * keys.size + 16) keys.size)

/-- A position that has the key, if any does. The table makes it the first, and quick to find. -/
@[inline] def leader (keys : Array κ) (table : Array Nat) (key : κ) : Nat :=
  let slot := probe keys table key
  let found := table.getD slot keys.size
  if inside : found < keys.size then if keys[found] = key then found else keys.toList.idxOf key else keys.toList.idxOf key

theorem leader_spec {keys : Array κ} (table : Array Nat) {key : κ} (mem : key ∈ keys) : keys[leader keys table key]? = some key := by
  have first : keys[keys.toList.idxOf key]? = some key := by
    rw [← Array.getElem?_toList, List.getElem?_eq_getElem (List.idxOf_lt_length_of_mem (Array.mem_toList_iff.2 mem)), List.getElem_idxOf]
  simp only [leader]
  split
  · split
    · exact Array.getElem?_eq_some_iff.2 ⟨_, ‹_›⟩
    · exact first
  · exact first

/-- The chain of a leader begins at its `head`. A position past the end ends it. -/
structure Chains where
  head : Array Nat
  next : Array Nat

@[specialize] def link (leader : Nat → Nat) : Nat → (head next : Array Nat) → Chains
  | 0, head, next => ⟨head, next⟩
  | i + 1, head, next => let own := leader i; let old := head.getD own 0; link leader i (head.setIfInBounds own i) (next.setIfInBounds i old)

@[specialize] def walk (next : Array Nat) (item : Nat → ι) (i : Nat) : List ι :=
  if inside : i < next.size then item i :: if i < next[i] then walk next item next[i] else [] else []
termination_by next.size - i

def chainLength (next : Array Nat) (i : Nat) (before : Nat := 0) : Nat :=
  if inside : i < next.size then if i < next[i] then chainLength next next[i] (before + 1) else before + 1 else before
termination_by next.size - i

theorem walk_eq (next : Array Nat) (item : Nat → ι) (i : Nat) : walk next item i = (walk next id i).map item := by
  fun_induction walk next item i <;> rw [walk.eq_1 next id] <;> simp only [*, dite_true, dite_false, List.map_nil]
  split <;> simp_all

theorem chainLength_eq (next : Array Nat) (item : Nat → ι) (i before : Nat) : chainLength next i before = before + (walk next item i).length := by
  fun_induction chainLength next i before <;> rw [walk.eq_1 next item] <;> simp only [*, dite_true, dite_false, if_true, if_false, List.length_cons, List.length_nil] <;> omega

theorem walk_set {next : Array Nat} {i j : Nat} (value : Nat) (later : i < j) : walk (next.setIfInBounds i value) id j = walk next id j := by
  fun_induction walk next id j with
  | case1 j inside ih =>
    have same : (next.setIfInBounds i value)[j]'(by simpa) = next[j] := by rw [Array.getElem_setIfInBounds inside, if_neg (by omega)]
    rw [walk, dif_pos (by simpa), same]
    split
    · rw [ih ‹_› (by omega)]
    · rfl
  | case2 j outside => rw [walk, dif_neg (by simpa using outside)]

theorem link_spec {leader : Nat → Nat} {n : Nat} {i : Nat} {head next : Array Nat} (le : i ≤ n)
    (sized : head.size = n ∧ next.size = n)
    (chained : ∀ b < n, i ≤ head.getD b 0 ∧ walk next id (head.getD b 0) = (List.range' i (n - i)).filter (leader · = b)) :
    let chains := link leader i head next
    (chains.head.size = n ∧ chains.next.size = n) ∧ ∀ b < n, walk chains.next id (chains.head.getD b 0) = (List.range n).filter (leader · = b) := by
  induction i generalizing head next with
  | zero => exact ⟨sized, fun b hb => List.range_eq_range' ▸ (chained b hb).2⟩
  | succ i ih =>
    refine ih (by omega) (by simpa using sized) fun b hb => ?_
    obtain ⟨later, rest⟩ := chained b hb
    rw [show n - i = n - (i + 1) + 1 by omega, List.range'_succ, List.filter_cons, ← rest]
    by_cases own : leader i = b
    · rw [own, show (head.setIfInBounds b i).getD b 0 = i by simp [sized.1, hb], walk, dif_pos (by simp; omega),
        Array.getElem_setIfInBounds (by omega), if_pos rfl, if_pos (Nat.lt_of_succ_le later), walk_set _ later]
      simp
    · rw [show (head.setIfInBounds (leader i) i).getD b 0 = head.getD b 0 by simp [own], walk_set _ later]
      exact ⟨by omega, by simp [own]⟩

@[specialize] def Chains.of (keys : Array κ) (table : Array Nat) : Chains :=
  link (fun i => if inside : i < keys.size then leader keys table keys[i] else i) keys.size (.replicate keys.size keys.size) (.replicate keys.size 0)

/-- The chain of `b` has the items whose key has that leader. -/
theorem Chains.spec (key : ι → κ) (items : Array ι) (table : Array Nat) (default : ι) :
    let chains := Chains.of (items.map key) table
    (chains.head.size = items.size ∧ chains.next.size = items.size) ∧ ∀ b < items.size,
      walk chains.next (items.getD · default) (chains.head.getD b 0) = items.toList.filter fun x => leader (items.map key) table (key x) = b := by
  generalize eq : items.map key = keys
  have size : keys.size = items.size := by simp [← eq]
  obtain ⟨sized, chained⟩ := link_spec (leader := fun i => if inside : i < keys.size then leader keys table keys[i] else i) (n := keys.size)
    (head := .replicate keys.size keys.size) (next := .replicate keys.size 0) (Nat.le_refl _) (by simp)
    fun b hb => by rw [walk]; simp [hb]
  refine ⟨size ▸ sized, fun b hb => ?_⟩
  rw [walk_eq, Chains.of, chained b (size ▸ hb)]
  conv => rhs; rw [← map_getD_range items.toList default, List.filter_map]
  subst eq
  simp only [Array.size_map, Array.length_toList, Array.getD_eq_getD_getElem?, List.getD_eq_getElem?_getD, Array.getElem?_toList]
  exact congrArg _ (List.filter_congr fun i hi => by simp [List.mem_range.1 hi])

end Oigsat
