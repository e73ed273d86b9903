"""Text that must come out of a translation as it went in, by kind."""

_LISTS = {  # Two spaces separate them.
    "placeholders": r"""
        %s  %d  %1$s  %.2f  %-10s  %05d  %lld  %@  %1$@  %(name)s  %(n).2f  %{name}  %<n>d  %1
        %L1  %n  %%  %d%%  %1%  %NAME%  %PRODUCTNAME  %Y-%m-%d  %H:%M  %d/%d  %s.txt  %s%s  {}
        {0}  {0:N2}  {name!r:>10}  {{item.name}}  {{ a | b }}  {% if x %}
        {n, plural, one {# file} other {# files}}  ${HOME}  ${HOME}/bin  $HOME/bin  #{x}  $VAR
        $(date +%s)  $1  <%= x %>  <name>  </b>  <a href="x">  <br/>  [X12X]  [0]  [[Page]]
        :name  &amp;  &#39;  \n  `git add .`  __init__
    """,
    "paths": r"""
        /usr/local/bin  /etc  ~/.bashrc  ./run.sh  ../a/b  src/main.py  src/app  docs/
        api/v2/users  C:\Users\Anna\a.txt  C:\Program Files\App\x.exe
        C:\Program Files (x86)\App  C:\Program Files  C:\  D:/games  \\server\share  %APPDATA%\x
        HKEY_USERS\Foo
    """,
    "files and domains": r"""
        report.pdf  my-file.tar.gz  2024.csv  a.py  main.c  .gitignore  *.py  .NET  example.org
        example.org/red-house  bbc.co.uk  t.co/abc  README.md  Node.js
    """,
    "identifiers": r"""
        os.path.join  os.path.join(a, b)  System.Console  foo()  cron(8)
        std::vector  max_retry_count
        MAX_SIZE  getUserName  iPhone  XMLHttpRequest  HTTPServer  key=value  localhost:8080
        550e8400-e29b-41d4-a716-446655440000  3f9c1a7e  a94a8fe5ccb19ba61c4c  0xFF  #ff0000
        1.2.3  v1.2.3  1.2.3-beta.1  2.x  v2.0-rc1  192.168.100.200  10.0.0.1:80  10.0.0.0/8
        fe80::1  00:1A:2B:3C:4D:5E  --dry-run  -v  -rf  --out=a.txt  @garden_bot
        @user@mastodon.social  @a.bsky.social  @types/node  git@host.org:a/b.git
    """,
    "social": r"""
        #springtime  #Frühling  r/python  :red_apple:  :+1:  :smile::wave:
    """,
    "quantities": r"""
        £9  9 €  9€  $5bn  US$ 5  EUR 5  5 USD  €1,200.50  -$5  50%  50 %  -5  −5 °C  +3.5%  ±2
        5 km  5km  100 km/h  5 m²  3.5 GB  10–20  10-20%  $10-$20  1/2  2024-05-03
        2024-05-03T12:00:00Z  12:30:45  1920x1080  1e-5  +49 30 1234567  (555) 123-4567  § 5  #1
        5,- €  .5
    """,
    "codes and signs": r"""
        COVID-19  UTF-8  ABC-123-XY  4K  12a  x86_64  C++  C#  AT&T  Acme®  €  →  -->  ===  ***
        =>  :-)  ;)  <3  1️⃣  👍👍  ❤️  ¯\_(ツ)_/¯  5pm  10k  H2O  5½  Ctrl+C  arr[0]  List<T>
        $1,000  100%%  3.5.2024  1.000.000.000  my-app-v2  en_US  20°C
    """,
}

SPANS = [
    span
    for listing in _LISTS.values()
    for line in listing.strip().splitlines()
    for span in line.strip().split("  ")
]
