import Oigsat.Basic.Chains
/-! Grouping items by a key, in linear time. -/
namespace Oigsat
variable {ι κ : Type} [DecidableEq κ] [Hashable κ]

structure Buckets (ι κ : Type) extends Chains where
  items : Array ι
  keys : Array κ
  table : Array Nat

@[specialize] def Buckets.of (key : ι → κ) (items : Array ι) : Buckets ι κ :=
  let keys := items.map key
  let table := hashTable keys
  { items, keys, table, toChains := .of keys table }

@[inline] def buckets (key : ι → κ) (items : List ι) : Buckets ι κ := .of key items.toArray

/-- The items of the chain that begins at `first`. -/
@[inline] def Buckets.chain (buckets : Buckets ι κ) (first : Nat) : List ι :=
  if inside : first < buckets.items.size then walk buckets.next (buckets.items.getD · buckets.items[first]) first else []

/-- Where the chains begin, in the order in which their keys first come up. -/
def Buckets.firsts (buckets : Buckets ι κ) : List Nat := (buckets.head.filter (· < buckets.items.size)).toList

@[specialize] def Buckets.lookup (buckets : Buckets ι κ) (key : κ) : List ι :=
  let own := leader buckets.keys buckets.table key
  if buckets.keys[own]? = some key then buckets.chain (buckets.head.getD own 0) else []

@[inline] def group (key : ι → κ) (items : List ι) : List (List ι) :=
  let buckets := buckets key items
  buckets.firsts.map buckets.chain

/-- The same as a fold over `group`, with one group in memory at a time. -/
@[inline] def Buckets.foldl {σ : Type} (buckets : Buckets ι κ) (step : σ → List ι → σ) (start : σ) : σ :=
  buckets.head.foldl (fun state first => if first < buckets.items.size then step state (buckets.chain first) else state) start

theorem foldl_buckets {σ : Type} (key : ι → κ) (items : List ι) (step : σ → List ι → σ) (start : σ) :
    (Buckets.of key items.toArray).foldl step start = (group key items).foldl step start := by
  simp only [group, buckets, Buckets.foldl, Buckets.firsts, Array.toList_filter, List.foldl_map, List.foldl_filter,
    Array.foldl_toList]
  exact congrArg (Array.foldl · start _) (funext fun _ => funext fun _ => ite_congr decide_eq_true_eq.symm (fun _ => rfl) fun _ => rfl)

theorem buckets_spec (key : ι → κ) (items : List ι) {b : Nat} (inside : b < items.length) :
    let all := buckets key items
    all.head.size = items.length ∧ all.next.size = items.length ∧
      all.chain (all.head.getD b 0) = items.filter fun x => leader all.keys all.table (key x) = b := by
  intro all
  have spec := Chains.spec key items.toArray all.table
  refine ⟨(spec items[b]).1.1, (spec items[b]).1.2, ?_⟩
  rw [Buckets.chain]
  split
  · exact (spec _).2 b inside
  next outside => exact Eq.trans (by rw [walk, dif_neg ((spec items[b]).1.2 ▸ outside)]) ((spec items[b]).2 b inside)

theorem leader_buckets (key : ι → κ) {items : List ι} {x : ι} (mem : x ∈ items) :
    let all := buckets key items
    leader all.keys all.table (key x) < items.length ∧ all.keys[leader all.keys all.table (key x)]? = some (key x) := by
  have := leader_spec (keys := items.toArray.map key) (buckets key items).table (key := key x) (by simpa using ⟨x, mem, rfl⟩)
  exact ⟨Nat.lt_of_lt_of_eq (Array.getElem?_eq_some_iff.1 this).1 (by simp), this⟩

theorem chain_leader (key : ι → κ) {items : List ι} {x : ι} (mem : x ∈ items) :
    let all := buckets key items
    all.chain (all.head.getD (leader all.keys all.table (key x)) 0) = items.filter (key · = key x) :=
  (buckets_spec key items (leader_buckets key mem).1).2.2.trans <| List.filter_congr fun y other => decide_eq_decide.2
    ⟨fun eq => Option.some.inj ((leader_buckets key other).2.symm.trans (eq ▸ (leader_buckets key mem).2)), fun eq => by rw [eq]⟩

@[simp] theorem lookup_buckets (key : ι → κ) (items : List ι) (k : κ) : (buckets key items).lookup k = items.filter (key · = k) := by
  by_cases has : ∃ x ∈ items, key x = k
  · obtain ⟨x, mem, rfl⟩ := has
    exact (if_pos (leader_buckets key mem).2).trans (chain_leader key mem)
  · rw [List.filter_eq_nil_iff.2 (by simpa using has)]
    exact if_neg fun found => has (by simpa [buckets, Buckets.of] using Array.mem_of_getElem? found)

theorem length_chain (key : ι → κ) (items : List ι) {first : Nat} (mem : first ∈ (buckets key items).firsts) :
    let all := buckets key items
    chainLength all.next first = (all.chain first).length ∧ (all.chain first).head? = all.items[first]? := by
  intro all
  have inside : first < all.items.size := of_decide_eq_true (Array.mem_filter.1 (Array.mem_toList_iff.1 mem)).2
  rw [Buckets.chain, dif_pos inside, chainLength_eq all.next (all.items.getD · all.items[first]), Nat.zero_add, walk,
    dif_pos ((buckets_spec key items (b := first) inside).2.1.symm ▸ inside)]
  simp [inside]

theorem group_eq (key : ι → κ) (items : List ι) :
    ∃ keys : List κ, keys.Nodup ∧ (∀ k, k ∈ keys ↔ ∃ x ∈ items, key x = k) ∧
      group key items = keys.map fun k => items.filter (key · = k) := by
  by_cases none : items = []
  · exact ⟨[], by simp [none, group, buckets, Buckets.of, Buckets.firsts]⟩
  obtain ⟨any, _⟩ := List.exists_mem_of_ne_nil _ none
  let all := buckets key items
  have sized := buckets_spec key items (List.length_pos_iff.2 none)
  let leaders := (List.range items.length).filter (all.head.getD · 0 < items.length)
  have leads (b : Nat) : b ∈ leaders ↔ ∃ x ∈ items, leader all.keys all.table (key x) = b := by
    have filled (inside : b < items.length) : all.head.getD b 0 < items.length ↔ all.chain (all.head.getD b 0) ≠ [] := by
      rw [Buckets.chain]
      split
      next within => rw [walk, dif_pos (sized.2.1.symm ▸ within)]; exact iff_of_true within (by simp)
      next outside => exact iff_of_false outside (by simp)
    simp only [leaders, List.mem_filter, List.mem_range, decide_eq_true_eq]
    rw [and_congr_right fun inside => (filled inside).trans (by rw [(buckets_spec key items inside).2.2])]
    simp only [ne_eq, List.filter_eq_nil_iff, Classical.not_forall, Classical.not_not, decide_eq_true_eq, exists_prop]
    exact and_iff_right_of_imp fun ⟨x, mem, eq⟩ => eq ▸ (leader_buckets key mem).1
  have named {x} (mem : x ∈ items) : all.keys[leader all.keys all.table (key x)]?.getD (key any) = key x :=
    congrArg (·.getD (key any)) (leader_buckets key mem).2
  refine ⟨leaders.map (all.keys[·]?.getD (key any)), nodup_map (nodup_filter _ List.nodup_range) fun a ha b hb eq => ?_, fun k => ?_, ?_⟩
  · obtain ⟨x, hx, rfl⟩ := (leads a).1 ha
    obtain ⟨y, hy, rfl⟩ := (leads b).1 hb
    rw [← named hx, eq, named hy]
  · simp only [List.mem_map, leads]
    exact ⟨fun ⟨_, ⟨x, mem, own⟩, eq⟩ => ⟨x, mem, by rw [← named mem, own, eq]⟩, fun ⟨x, mem, eq⟩ => ⟨_, ⟨x, mem, rfl⟩, (named mem).trans eq⟩⟩
  · have : all.firsts = leaders.map (all.head.getD · 0) := by
      rw [Buckets.firsts, Array.toList_filter, ← map_getD_range all.head.toList 0, List.filter_map, Array.length_toList, sized.1]
      simp only [leaders, Array.getD_eq_getD_getElem?, List.getD_eq_getElem?_getD, Array.getElem?_toList]
      rfl
    change all.firsts.map all.chain = _
    rw [this, List.map_map, List.map_map]
    refine List.map_congr_left fun b hb => ?_
    obtain ⟨x, mem, rfl⟩ := (leads b).1 hb
    simp only [Function.comp, named mem]
    exact chain_leader key mem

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
