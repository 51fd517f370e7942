types:
  animal: {names: [Biscuit, Luna, Mr Whiskers, Rex, pepper, Daisy, Nugget, Ziggy, Bruno, K-12, Willow], unnamed: 26, also: [pet, rescue animal]}
  vaccinated animal: {of: animal, also: [vaccinated, has had shots]}
  species: {names: [dog, cat, rabbit, parrot, ferret], also: [kind of animal, animal type]}
  shelter: {names: [Happy Paws, Willow, Oak Lane Rescue, Second Chance, kennel 5], also: [rescue centre, animal home]}
  volunteer: {names: [Daisy, Kofi Mensah, Ellen Ruiz, Pat Nolan, Sunita Roy], unnamed: 5, also: [helper, carer]}
  treatment: {unnamed: 45, also: [vet visit, medical record]}
relations:
  is a: {from: animal, to: species, also: [of species, kind]}
  at: {from: [animal, volunteer], to: shelter, also: [based at, location]}
  cares for: {from: volunteer, to: animal, most: 6, also: [looks after, assigned to]}
  mother: {from: animal, to: animal, optional: yes, also: [child of, born to]}
  age: {from: [animal], number: [1, 16], also: [years old, age in years]}
  weight: {from: animal, number: [0.4, 48.0], also: [body mass, kilos]}
  coat: {from: animal, text: [black, ginger, white, brown, grey], also: [colour, fur colour]}
  taken in: {from: animal, date: [2024-01-01, 2024-12-31], also: [intake date, arrived on]}
  number of places: {from: shelter, number: [10, 150], also: [capacity, spaces]}
  opens at: {from: shelter, number: [6, 13], also: [opening hour, opening time]}
  patient: {from: treatment, to: animal, also: [given to, animal treated]}
  procedure: {from: treatment, text: [dental, x-ray, surgery, worming], also: [type of care, intervention]}
  cost: {from: treatment, number: [15, 1200], also: [bill, amount charged]}
  performed in: {from: treatment, year: [2019, 2024], also: [treatment year, year done]}
