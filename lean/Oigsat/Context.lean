import Oigsat.Theory.Density
import Oigsat.Verdict
/-! A class and a setting that make sense, in a form that is quick to consult. -/
namespace Oigsat

structure Table (H : Class) where
  size : Nat
  size_eq : size = H.rows.length
  columns : Array (Array Nat)
  copied : ∀ h x, (columns.getD x #[]).getD h 0 = H.label h x
  filled : H.rows ≠ []
  known : ∀ h x, H.label h x < H.labels.length

def Table.of (H : Class) : Attempt (Table H) := do
  let P := H.points.length
  let K := H.labels.length
  let rows := H.rows.toArray.map List.toArray
  let ⟨filled, labelled, shaped⟩ := (← require (H.rows ≠ [] ∧ 0 < K ∧ rows.all fun row => row.size = P && row.all (· < K))
    "the class has no rows, or a row has the wrong length or an unknown label").down
  have shaped (h : Nat) (row : h < H.rows.length) : H.rows[h].length = P ∧ ∀ y ∈ H.rows[h], y < K := by
    have := Array.all_eq_true'.1 shaped H.rows[h].toArray (by simp [rows])
    rw [Bool.and_eq_true, Array.all_eq_true'] at this
    simpa using this
  return {
    size := _, size_eq := rfl, filled
    columns := tabulate P fun x => rows.map (·.getD x 0)
    copied := fun h x => by
      rw [getD_tabulate]
      by_cases row : h < H.rows.length
      · split <;> simp [rows, Class.label, row]
        rw [List.getElem?_eq_none (by have := (shaped h row).1; omega)]; rfl
      · split <;> simp [rows, Class.label, row]
    known := fun h x => by
      by_cases row : h < H.rows.length
      · by_cases inside : x < H.rows[h].length
        · simpa [Class.label, row, inside] using (shaped h row).2 _ (List.getElem_mem inside)
        · simpa [Class.label, row, inside] using labelled
      · simpa [Class.label, row] using labelled }

structure Context (H : Class) (s : Setting) extends Table H where
  sane : Sane H s
  /-- Each cost is a whole number of steps, its *price*. -/
  step : Rat
  price : Nat → Nat → Nat
  positive : 0 < step
  priced : ∀ p y, cost s p y = step * price p y
  plain : s.loss = none → step = 1

variable {H : Class} {s : Setting}

attribute [simp] Table.size_eq

@[inline] def Context.column (c : Context H s) (x : Nat) : Array Nat := c.columns.getD x #[]

@[inline] def Context.label (c : Context H s) (h x : Nat) : Nat := (c.column x).getD h 0

@[simp] theorem Context.label_eq (c : Context H s) : c.label = H.label := funext fun h => funext (c.copied h)

def Context.of (rows : Table H) (s : Setting) : Attempt (Context H s) := do
  let table := s.loss.getD []
  let step := mkRat (max 1 (table.flatten.foldl (·.gcd ·.num.natAbs) 0) : Nat) (table.flatten.foldl (·.lcm ·.den) 1)
  let prices : List (List Nat) := table.map (·.map fun loss : Rat => (loss / step).floor.toNat)
  let ⟨someLabel⟩ ← require (labels H s ≠ []) "the class has no label but the undefined mark"
  let ⟨listSize⟩ ← require (0 < s.listSize) "list_size is not a positive whole number"
  let ⟨loss⟩ ← require (s.loss.isSome → s.style ≠ .ordered ∧ s.undefined = none) "a loss goes with no mark or order"
  let ⟨self⟩ ← require (∀ y ∈ labels H s, cost s y y = 0) "a right prediction has a loss"
  let ⟨whole⟩ ← require (0 < step ∧ table = prices.map (·.map fun price : Nat => step * price)) "a loss is negative"
  let quick := prices.toArray.map List.toArray
  let price (p y : Nat) : Nat := if s.loss.isSome then (quick.getD p #[]).getD y 0 else if p = y then 0 else 1
  have plain (none : s.loss = none) : step = 1 := by simp only [step, table, none]; rfl
  have priced (p y : Nat) : cost s p y = step * price p y := by
    cases loss : s.loss with
    | none => simp only [cost, price, loss, plain loss]; split <;> simp
    | some given =>
      have : given = prices.map (·.map fun price : Nat => step * price) := by rw [← whole.2]; simp [table, loss]
      simp only [cost, price, loss, quick, Option.isSome_some, if_true]
      generalize prices = prices at this
      subst this
      cases row : prices[p]? with
      | none => simp [row]
      | some entries => cases entry : entries[y]? <;> simp [row, entry]
  return { toTable := rows, step, price, positive := whole.1, priced, plain,
           sane := ⟨rows.filled, rows.known, someLabel, listSize,
             fun p y => priced p y ▸ Rat.mul_nonneg (Rat.le_of_lt whole.1) Rat.natCast_nonneg, self, loss⟩ }

/-- The numbers that a certificate may state as `α`. -/
abbrev Setting.Allows (s : Setting) (α : Rat) : Prop := 0 ≤ α ∧ (s.style ≠ .randomized → s.loss = none → α.den = 1)

theorem Setting.Allows.splits {α : Rat} (allows : s.Allows α) (plain : s.loss = none) (unordered : s.style ≠ .ordered) :
    s.Splits α :=
  ⟨plain, unordered, allows.1, fun style => allows.2 (by simp [style]) plain⟩

theorem Sparse.mono {S : List Nat} {α β : Rat} (sparse : Sparse H s S α) (le : α ≤ β) : Sparse H s S β :=
  fun U nodup possible => Rat.le_trans (sparse U nodup possible) (sum_le_sum fun _ _ => Rat.add_le_add_right.2 le)

end Oigsat
