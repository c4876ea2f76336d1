/** Stands in for a game that cannot be shown. */
export const Missing = ({why}: {why: string}) => (
  <section class="card welcome">
    <h1>This game cannot be shown</h1>
    <p role="alert">{why}</p>
    <p>
      <a href="#library">Go to the library</a>
    </p>
  </section>
);
