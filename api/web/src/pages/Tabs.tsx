/** Links between the parts of one page. `tabs` has each one's title by its address. */
export function Tabs({ tabs, current }: { tabs: Record<string, string>; current: string }) {
  return (
    <nav class="tabs" aria-label="Parts of this page">
      {Object.entries(tabs).map(([address, title]) => (
        <a key={address} href={`#/${address}`} aria-current={address === current ? "page" : undefined}>
          {title}
        </a>
      ))}
    </nav>
  );
}
