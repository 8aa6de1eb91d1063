import Oigsat.Sample.Vertex
import Oigsat.Context
/-! Each row's labels on the taken points, as one number. -/
namespace Oigsat

/-- A *place* is a taken point, and the weight of its digit. -/
structure Coding (H : Class) (T : List Nat) where
  codes : Array Nat
  places : List (Nat × Nat)
  size : codes.size = H.rows.length
  points : places.map (·.1) = T
  value : ∀ h, codes.getD h 0 = ∑ place ∈ places, H.label h place.1 * place.2
  faithful : ∀ h g, codes.getD h 0 = codes.getD g 0 → ∀ x ∈ T, H.label h x = H.label g x

variable {H : Class} {s : Setting} {T : List Nat}

def Coding.empty (H : Class) : Coding H [] :=
  ⟨.replicate H.rows.length 0, [], by simp, rfl, fun h => by by_cases h < H.rows.length <;> simp [*], by simp⟩

def Coding.take (coding : Coding H T) (c : Context H s) (x : Nat) : Coding H (T ++ [x]) :=
  let K := H.labels.length
  let column := c.column x
  let codes := coding.codes.mapIdx fun h code => column.getD h 0 + K * code
  have eq (h : Nat) : codes.getD h 0 = H.label h x + K * coding.codes.getD h 0 := by
    by_cases row : h < H.rows.length
    · rw [← c.copied]; simp [codes, column, Context.column, coding.size, row]
    · simp [codes, coding.size, row, Class.label]
  { codes
    places := coding.places.map (fun place => (place.1, K * place.2)) ++ [(x, 1)]
    size := by simp [codes, coding.size]
    points := by simpa [Function.comp_def] using coding.points
    value := fun h => by
      rw [eq, coding.value, mul_sum, sum_append, sum_map, Nat.add_comm]
      simp [Nat.mul_left_comm]
    faithful := fun h g same z mem => by
      rw [eq, eq] at same
      obtain ⟨last, rest⟩ := digit_injective (c.sane.label_lt ..) (c.sane.label_lt ..) same
      exact (List.mem_append.1 mem).elim (coding.faithful h g rest z) fun mem => List.mem_singleton.1 mem ▸ last }

theorem Coding.point_mem (coding : Coding H T) {place : Nat × Nat} (mem : place ∈ coding.places) : place.1 ∈ T :=
  coding.points ▸ List.mem_map_of_mem mem

theorem Coding.agree (coding : Coding H T) {h g : Nat} (same : ∀ x ∈ T, H.label h x = H.label g x) :
    coding.codes.getD h 0 = coding.codes.getD g 0 := by
  rw [coding.value, coding.value]
  exact sum_congr fun place mem => by rw [same _ (coding.point_mem mem)]

/-- The code without one digit is the same all along an edge. -/
theorem Coding.edge (coding : Coding H T) {h g : Nat} {place : Nat × Nat} (mem : place ∈ coding.places)
    (same : ∀ x ∈ T.erase place.1, H.label h x = H.label g x) :
    coding.codes.getD h 0 - H.label h place.1 * place.2 = coding.codes.getD g 0 - H.label g place.1 * place.2 := by
  have perm := List.perm_cons_erase mem
  have rest := (perm.map Prod.fst).erase place.1
  rw [show coding.places.map Prod.fst = T from coding.points] at rest
  simp only [coding.value, sum_perm _ perm, sum_cons, Nat.add_sub_cancel_left]
  exact sum_congr fun other mem => by
    rw [same _ (rest.mem_iff.2 (by rw [List.map_cons, List.erase_cons_head]; exact List.mem_map_of_mem mem))]

end Oigsat
