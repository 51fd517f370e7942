types:
  tour: {names: [Old Town Walk, Ghosts by Night, Tapas Trail, Harbour Loop, street art 101, Royal Mile, Sunrise Hike, Castle Hill], unnamed: 30, also: [excursion, guided trip]}
  accessible tour: {of: tour, also: [is wheelchair accessible, step-free tour]}
  guide: {names: [Pablo Sanz, Greta Lind, Amir Haddad, Chloe Wu, Tomasz Rak], unnamed: 10, also: [tour leader, host]}
  sight: {names: [Cathedral, Fish Market, Castle Hill, Clock Tower, Botanic Garden, Pier 9], unnamed: 8, also: [attraction, landmark]}
  language: {names: [English, German, Spanish, Mandarin, Polish], also: [tongue]}
  customer: {names: [Ruth Adler, Niko Vass, Tina Boyd, Hugo Lemaire], unnamed: 20, also: [client, guest]}
  booking: {unnamed: 70, also: [reservation]}
relations:
  led by: {from: tour, to: guide, optional: yes, also: [guided by, conducted by]}
  visits: {from: tour, to: sight, most: 4, also: [stops at, includes]}
  speaks: {from: guide, to: language, most: 3, also: [fluent in, spoken language]}
  trained by: {from: guide, to: guide, optional: yes, also: [trainer, learned from]}
  duration: {from: tour, number: [1, 9], also: [length in hours, lasts]}
  price: {from: tour, number: [8, 180], also: [cost, ticket price]}
  starts at: {from: tour, number: [5, 22], also: [start hour, departure time]}
  rating: {from: [tour, guide], number: [2.5, 5.0], also: [stars, review score]}
  transport: {from: tour, text: [walking, bike, bus, boat], also: [mode of travel, travels by]}
  booked by: {from: booking, to: customer, also: [made by, reserved by]}
  for tour: {from: booking, to: tour, also: [booked tour, reserved excursion]}
  travel date: {from: booking, date: [2025-04-01, 2025-10-31], also: [day of visit, scheduled for]}
  number of people: {from: booking, number: [1, 14], also: [party size, group size]}
