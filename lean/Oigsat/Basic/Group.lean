import Oigsat.Basic.Lists
/-! Grouping a list by a key, in linear time. -/
namespace Oigsat
variable {ι κ : Type} [DecidableEq κ] [Hashable κ]

/-- The hash of a number is the number, so it is mixed. No proof depends on how. -/
opaque scatter (hash buckets : UInt64) : UInt64 := ((hash * 0x9E3779B97F4A7C15) >>> 32) * buckets >>> 32

@[inline] def slot (buckets : Nat) (key : κ) : Nat := (scatter (hash key) buckets.toUInt64).toNat % buckets

/-- A hash table of the items. -/
@[specialize] def buckets (key : ι → κ) (items : List ι) : Array (List ι) :=
  let size := 2 * items.length + 1
  items.foldr (fun x table => table.modify (slot size (key x)) (x :: ·)) (.replicate size [])

/-- The table has just these items, in their order. -/
def Stores (key : ι → κ) (table : Array (List ι)) (items : List ι) : Prop :=
  0 < table.size ∧ ∀ i < table.size, table.getD i [] = items.filter fun x => slot table.size (key x) = i

omit [DecidableEq κ] in
theorem stores_buckets (key : ι → κ) (items : List ι) : Stores key (buckets key items) items := by
  have build (size : Nat) (items : List ι) :
      let table := items.foldr (fun x table => table.modify (slot size (key x)) (x :: ·))
        (Array.replicate size [])
      table.size = size ∧ ∀ i < size, table.getD i [] = items.filter fun x => slot size (key x) = i := by
    induction items with
    | nil => simp +contextual
    | cons x items ih =>
      refine ⟨by simpa using ih.1, fun i hi => ?_⟩
      have old := ih.2 i hi
      simp only [List.foldr_cons, List.filter_cons, Array.getD_eq_getD_getElem?, Array.getElem?_modify,
        Array.getElem?_eq_getElem (ih.1.symm ▸ hi), Option.getD_some] at old ⊢
      split <;> simp [*]
  obtain ⟨size, rest⟩ := build (2 * items.length + 1) items
  simp only [Stores, buckets, size]
  exact ⟨by omega, rest⟩

@[inline] def lookup (key : ι → κ) (table : Array (List ι)) (k : κ) : List ι :=
  keep (key · = k) (table.getD (slot table.size k) [])

theorem Stores.lookup {key : ι → κ} {table items} (stores : Stores key table items) (k : κ) :
    lookup key table k = items.filter (key · = k) := by
  rw [Oigsat.lookup, keep_eq, stores.2 (slot table.size k) (Nat.mod_lt _ stores.1), List.filter_filter]
  exact List.filter_congr (by grind)

@[simp] theorem lookup_buckets (key : ι → κ) (items : List ι) (k : κ) :
    lookup key (buckets key items) k = items.filter (key · = k) :=
  (stores_buckets key items).lookup k

/-- Takes each key's items out of the table when that key first comes up. -/
@[specialize] def drain (key : ι → κ) : List ι → Array (List ι) → List (List ι) → List (List ι)
  | [], _, found => found.reverse
  | x :: rest, table, found =>
    let k := key x
    let own := lookup key table k
    if own.isEmpty then drain key rest table found
    else drain key rest (table.modify (slot table.size k) (·.filter (key · ≠ k))) (own :: found)

/-- The items of each key, in the order in which the keys first come up. -/
@[inline] def group (key : ι → κ) (items : List ι) : List (List ι) :=
  drain key items (buckets key items) []

theorem drain_eq {key : ι → κ} {table left} (stores : Stores key table left) (items : List ι) (found) :
    ∃ keys : List κ, keys.Nodup ∧ (∀ k, k ∈ keys ↔ k ∈ items.map key ∧ k ∈ left.map key) ∧
      drain key items table found = found.reverse ++ keys.map fun k => left.filter (key · = k) := by
  induction items generalizing table left found with
  | nil => exact ⟨[], by simp [drain]⟩
  | cons x items ih =>
    simp only [drain, stores.lookup]
    split
    next empty =>
      obtain ⟨keys, nodup, mem, eq⟩ := ih stores found
      simp only [List.isEmpty_iff, List.filter_eq_nil_iff] at empty
      exact ⟨keys, nodup, by grind, eq⟩
    next some =>
      have smaller : Stores key (table.modify (slot table.size (key x)) (·.filter (key · ≠ key x)))
          (left.filter (key · ≠ key x)) := by
        refine ⟨by simpa using stores.1, fun i hi => ?_⟩
        rw [Array.size_modify] at hi ⊢
        have old := stores.2 i hi
        simp only [Array.getD_eq_getD_getElem?, Array.getElem?_modify, Array.getElem?_eq_getElem hi,
          Option.getD_some] at old ⊢
        split <;> simp only [Option.map_some, Option.getD_some, old, List.filter_filter] <;>
          exact List.filter_congr (by grind)
      obtain ⟨keys, nodup, mem, eq⟩ := ih smaller (left.filter (key · = key x) :: found)
      simp only [List.isEmpty_iff, List.filter_eq_nil_iff] at some
      have fresh : ∀ k ∈ keys, k ≠ key x := by grind
      refine ⟨key x :: keys, by grind, fun k => ?_, ?_⟩
      · simp only [List.mem_cons, mem, List.mem_map, List.mem_filter]; grind
      · simp only [eq, List.reverse_cons, List.append_assoc, List.map_cons, List.filter_filter]
        congr 2
        exact congrArg _ (List.map_congr_left fun k hk => List.filter_congr (by grind))

theorem group_eq (key : ι → κ) (items : List ι) :
    ∃ keys : List κ, keys.Nodup ∧ (∀ k, k ∈ keys ↔ ∃ x ∈ items, key x = k) ∧
      group key items = keys.map fun k => items.filter (key · = k) := by
  simpa [group] using drain_eq (stores_buckets key items) items []

/-- The items, once each, in the order in which they first come up. -/
@[specialize] def distinct (items : List κ) : List κ := (group id items).filterMap List.head?

theorem distinct_spec (items : List κ) : (distinct items).Nodup ∧ ∀ x, x ∈ distinct items ↔ x ∈ items := by
  obtain ⟨keys, nodup, mem, eq⟩ := group_eq id items
  suffices distinct items = keys by simpa [this, nodup] using mem
  have head : ∀ k ∈ keys, (items.filter (id · = k)).head? = some k := by
    intro k hk
    rw [List.head?_filter]
    cases found : items.find? (id · = k) with
    | none => obtain ⟨x, hx, own⟩ := (mem k).1 hk; exact absurd (decide_eq_true own) (List.find?_eq_none.1 found x hx)
    | some a => simpa using List.find?_some found
  rw [distinct, eq]
  clear mem eq nodup
  induction keys with
  | nil => rfl
  | cons k keys ih =>
    rw [List.map_cons, List.filterMap_cons, head k (.head _), ih fun k hk => head k (.tail _ hk)]

@[simp] theorem mem_distinct {items : List κ} {x : κ} : x ∈ distinct items ↔ x ∈ items :=
  (distinct_spec items).2 x

theorem nodup_distinct (items : List κ) : (distinct items).Nodup := (distinct_spec items).1

end Oigsat
