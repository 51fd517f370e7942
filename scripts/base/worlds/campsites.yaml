types:
  campsite: {names: [Pine Hollow, Otter Creek, Camp 44, windy ridge, Fern Gully, Dune End, Silver Birch, Foxglove Farm, Arden], unnamed: 14, also: [campground, camping site]}
  dog-friendly: {of: campsite, also: [allows dogs, dog-friendly campsite]}
  open all year: {of: campsite, also: [year-round campsite, is open year-round]}
  region: {names: [Lakeland, Moorside, West Cape, Arden, High Fells], also: [district, part of the country]}
  facility: {names: [showers, laundry, wifi, swimming pool, fire pits, shop, playground], also: [amenity, service]}
  camper: {names: [Jo Tanner, Ravi Shah, Elke Braun, Tom Frost, Mia Rossi, Ken Abe], unnamed: 6, also: [guest, visitor]}
  stay: {unnamed: 45, also: [booking, reservation]}
relations:
  in: {from: [campsite, camper], to: region, also: [located in, based in]}
  offers: {from: campsite, to: facility, most: 4, also: [equipped with, provides]}
  sends overflow to: {from: campsite, to: campsite, most: 2, also: [overflow site, redirects guests to]}
  number of pitches: {from: campsite, number: [8, 400], also: [pitch count, tent spaces]}
  nightly price: {from: campsite, number: [6, 70], also: [cost per night, rate]}
  altitude: {from: campsite, number: [0, 1800], also: [elevation, metres above sea level]}
  hectares: {from: campsite, number: [0.5, 40.0], also: [area, land size]}
  gate closes: {from: campsite, number: [18, 23], also: [closing hour, locked at]}
  born: {from: camper, year: [1950, 2005], also: [year of birth, birth year]}
  booked by: {from: stay, to: camper, also: [lead guest, reserved by]}
  site: {from: stay, to: campsite, also: [spent at, place booked]}
  arrival: {from: stay, date: [2022-04-01, 2024-06-30], also: [check-in date, from]}
  departure: {from: stay, date: [2022-05-01, 2024-09-30], also: [check-out date, until]}
  party size: {from: stay, number: [1, 12], also: [number of people, group size]}
