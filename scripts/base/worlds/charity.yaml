types:
  charity: {names: [Clear Wells, Book Bridge, Paws First, Shelter 24, warm hands, Green Roots Charity, Open Table, Harmon], unnamed: 10, also: [nonprofit, charitable organisation]}
  faith-based: {of: charity, also: [is religious, religious charity]}
  volunteer-run: {of: charity, also: [has no paid staff, run by volunteers]}
  donor: {names: [Edith Crane, Marco Bell, Asha Rao, Felix Oduya, June Park, Harmon, Olga Weiss], unnamed: 8, also: [benefactor, giver]}
  cause: {names: [education, hunger, animal welfare, housing, sanitation, climate], also: [issue, field of work]}
  town: {names: [Leeds, Cork, Dundee, Bristol, Swansea], also: [city, locality]}
  donation: {unnamed: 55, also: [gift, contribution]}
relations:
  based in: {from: [charity, donor], to: town, also: [located in, home town]}
  works on: {from: charity, to: cause, most: 3, also: [focus, campaigns on]}
  funds: {from: charity, to: charity, most: 3, also: [gives grants to, grantee]}
  trustee: {from: charity, to: donor, most: 3, also: [board member, governed by]}
  founded: {from: charity, year: [1900, 2020], also: [established, year set up]}
  annual income: {from: charity, number: [5000, 4000000], also: [yearly revenue, takings]}
  annual spending: {from: charity, number: [5000, 4000000], also: [expenditure, yearly outgoings]}
  number of volunteers: {from: charity, number: [3, 900], also: [volunteer count, unpaid helpers]}
  age: {from: donor, number: [19, 92], also: [years old, age in years]}
  given by: {from: donation, to: donor, also: [contributor, made by]}
  recipient: {from: donation, to: charity, also: [paid to, beneficiary]}
  amount: {from: donation, number: [5, 20000], also: [value, pounds]}
  date: {from: donation, date: [2019-01-01, 2025-12-31], also: [received on, day given]}
  method: {from: donation, text: [cash, cheque, card, bank transfer], also: [paid by, payment type]}
