types:
  film: {names: [Salt Harvest, Night Bus 9, The Last Film, paper moons, Irma, Cold Orchard, Dust Choir, Blue Hour], unnamed: 22, also: [movie, picture]}
  animated film: {of: film, also: [is animated, animation]}
  person: {names: [Ada Korhonen, Luis Prado, Mei Tanaka, Tom Achebe, Nora Weiss, Ravi Menon], unnamed: 10, also: [individual, film professional]}
  venue: {names: [Rialto, Hall 3, Old Pier, Lumiere, Blue Hour], unnamed: 2, also: [cinema, theatre]}
  open-air venue: {of: venue, also: [is outdoors, outdoor cinema]}
  country: {names: [Chile, Iran, Norway, Japan, Senegal], also: [nation, state]}
  screening: {unnamed: 50, also: [showing, projection]}
relations:
  directed by: {from: film, to: person, also: [director, made by]}
  cast member: {from: film, to: person, most: 4, also: [starring, features actor]}
  comes from: {from: [film, person], to: country, also: [origin, country of origin]}
  remake of: {from: film, to: film, optional: yes, also: [remakes, is a new version of]}
  running time: {from: film, number: [8, 220], also: [length in minutes, duration]}
  budget: {from: film, number: [10000, 9000000], also: [production cost, cost to make]}
  genre: {from: film, text: [comedy, thriller, drama, horror], also: [style]}
  born: {from: person, year: [1940, 2003], also: [year of birth, birth year]}
  number of seats: {from: venue, number: [40, 1200], also: [capacity, seating]}
  film shown: {from: screening, to: film, also: [presents, feature]}
  held at: {from: screening, to: venue, also: [location, takes place in]}
  day: {from: screening, date: [2024-09-05, 2024-09-15], also: [date, scheduled on]}
  start hour: {from: screening, number: [9, 23], also: [begins at, start time]}
  ticket price: {from: screening, number: [4, 30], also: [admission, entry fee]}
