types:
  customer: {names: [Alice Moran, Bilal Khan, Cora Jensen, Diego Paz, Edith Lowe, Feng Li, Madison], unnamed: 25, also: [client, account holder]}
  account: {names: [AC-1042, AC-2210, holiday fund, 55871, Rainy Day, AC-9003], unnamed: 40, also: [bank account]}
  savings account: {of: account, also: [deposit account]}
  frozen account: {of: account, also: [is frozen, blocked account]}
  branch: {names: [High Street, Docklands, Madison, Airport, Elm Park], also: [office, bank location]}
  adviser: {names: [Gail Foster, Henry Osei, Ivana Petrov, Jack Doyle], unnamed: 6, also: [banker, financial consultant]}
  loan: {unnamed: 50, also: [credit agreement, borrowing]}
relations:
  holds: {from: customer, to: account, most: 3, also: [owns, has account]}
  belongs to branch: {from: [account, adviser], to: branch, also: [at branch, home office]}
  advised by: {from: customer, to: adviser, optional: yes, also: [personal banker, looked after by]}
  referred: {from: customer, to: customer, most: 2, also: [brought in, introduced]}
  balance: {from: account, number: [0, 90000], also: [funds, money held]}
  currency: {from: account, text: [euro, dollar, pound, yen], also: [denominated in, kept in]}
  opened on: {from: account, date: [2022-01-01, 2022-12-31], also: [opening date, created]}
  credit score: {from: customer, number: [300, 850], also: [credit rating, creditworthiness]}
  customer since: {from: customer, year: [1985, 2022], also: [year joined, joined in]}
  opens at: {from: branch, number: [7, 11], also: [opening hour, opening time]}
  borrower: {from: loan, to: customer, also: [taken out by, lent to]}
  amount: {from: loan, number: [500, 400000], also: [principal, sum borrowed]}
  interest rate: {from: [loan, account], number: [0.1, 12.0], also: [percent interest, APR]}
  purpose: {from: loan, text: [car, home, education, business], also: [taken for, reason]}
