types:
  artwork: {names: [The Blue Door, Harvest at Dusk, Study No 5, Girl with Pears, Iron Bird, untitled 12, Winter Harbour, The Wrestlers, Aurelia], unnamed: 22, also: [work, piece]}
  painting: {of: artwork, also: [picture]}
  sculpture: {of: artwork, also: [statue]}
  artist: {names: [Clara Voss, Henri Dumas, Ito Kenji, Marta Silva, Piet Aalders, Lena Okoro], unnamed: 5, also: [creator, maker]}
  gallery: {names: [East Hall, Room 14, Rotunda, Aurelia, Long Gallery, the annex], also: [room, exhibition room]}
  tour: {names: [Highlights, Old Masters, Family Trail, Behind the Scenes, After Dark], unnamed: 7, also: [guided tour, guided visit]}
  institution: {names: [Tate North, Museo Civico, Kunsthalle Ost, Bay Art Center], also: [partner museum, organisation]}
  loan: {unnamed: 24, also: [loan agreement, lending]}
relations:
  created by: {from: artwork, to: artist, also: [made by, artist]}
  displayed in: {from: artwork, to: gallery, optional: yes, also: [on show in, location]}
  taught: {from: artist, to: artist, most: 2, also: [teacher of, pupils]}
  visits: {from: tour, to: gallery, most: 4, also: [stops in, goes through]}
  item lent: {from: loan, to: artwork, also: [loan of, object]}
  borrower: {from: loan, to: institution, also: [lent to, borrowed by]}
  due back: {from: loan, date: [2025-01-01, 2025-12-31], also: [return date, ends on]}
  fee: {from: [loan, tour], number: [5, 900], also: [price, charge]}
  completed: {from: artwork, year: [1600, 2020], also: [year made, dates from]}
  value: {from: artwork, number: [1000, 5000000], also: [valuation, estimated worth]}
  width: {from: artwork, number: [15, 400], also: [width in cm, breadth]}
  material: {from: artwork, text: [oil, bronze, marble, watercolour, wood], also: [medium, made of]}
  starts at: {from: tour, number: [0, 23], also: [start time, starting hour]}
  duration: {from: tour, number: [20, 180], also: [length in minutes, lasts]}
