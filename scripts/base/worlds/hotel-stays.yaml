types:
  hotel: {names: [Hotel Miramar, The Larches, Seagull Inn, nook 24, Grand Palatine, Old Mill Lodge, Casa Verde, Florence], also: [property, place to stay]}
  pet-friendly hotel: {of: hotel, also: [allows pets, pets welcome]}
  has a pool: {of: hotel, also: [hotel with a pool, swimming pool hotel]}
  guest: {names: [Ada Moreno, Tom Birch, Yuki Sato, Omar Haddad, Lena Fuchs, Ravi Menon, Florence, Carl Dunne], unnamed: 5, also: [customer, visitor]}
  loyalty member: {of: guest, also: [is in the loyalty scheme, club member]}
  city: {names: [Lisbon, Ghent, Krakow, Bath, Split], also: [town]}
  chain: {names: [Aster Group, Sleepwell, Nordhaus], also: [hotel group, brand]}
  stay: {unnamed: 45, also: [booking, reservation]}
relations:
  located in: {from: [hotel, chain], to: city, also: [based in, location]}
  run by: {from: hotel, to: chain, optional: yes, also: [operator, managed by]}
  referred by: {from: guest, to: guest, optional: yes, also: [introduced by, referrer]}
  booked by: {from: stay, to: guest, also: [lead guest, occupant]}
  at: {from: stay, to: hotel, also: [booked at, venue]}
  check-in: {from: stay, date: [2022-01-01, 2024-06-30], also: [arrival date, from]}
  check-out: {from: stay, date: [2022-01-05, 2024-07-15], also: [departure date, until]}
  bill: {from: stay, number: [70, 3000], also: [amount paid, total charge]}
  nights: {from: stay, number: [1, 21], also: [number of nights, duration]}
  board: {from: stay, text: [room only, half board, all inclusive], also: [meal plan]}
  number of rooms: {from: hotel, number: [8, 420], also: [size, room count]}
  nightly rate: {from: hotel, number: [45, 480], also: [price, euros per night]}
  desk closes: {from: hotel, number: [17, 23], also: [reception closing hour, front desk open until]}
  age: {from: guest, number: [18, 88], also: [years old]}
